"""Runs plugins as the vendor documents it: in an async function, given `LSI`, once for each annotation shown."""

from pathlib import Path

PLUGINS = Path(__file__).parents[2] / "plugins"

# The Community editor has no LSI, so its documented getters are laid over the editor's store.
_LSI_OVER_EDITOR = """{
  get task() { return {id: Htx.task.id, data: Htx.task.dataObj} },
  get dataObj() { return this.task.data },
  get annotation() { return Htx.annotationStore.selected },
}"""


def run_plugins(page, *names, lsi=_LSI_OVER_EDITOR):
    script = "\n".join((PLUGINS / "src" / name / "plugin.js").read_text(encoding="utf-8") for name in names)
    page.evaluate(f"async () => {{ const LSI = {lsi};\n{script}\n}}")
