// A accepts a Rulemill card and R rejects it, with no Ctrl+Enter after.
// The braces keep these names apart from other plugins in the same script.
{
  const VERDICTS = { a: "accept", r: "reject" };
  const FIELDS = "textarea, select, [contenteditable], input:not([type=radio], [type=checkbox])";

  const decide = (event) => {
    const verdict = VERDICTS[event.key?.toLowerCase()];
    if (!verdict || event.ctrlKey || event.metaKey || event.altKey || event.target.closest?.(FIELDS)) return;
    const annotation = LSI.annotation;
    const control = annotation?.names.get("verdict");
    // The listener outlives the editor, so it acts only while a card is on screen.
    if (!control || !document.querySelector(".rm-verdict") || annotation.isReadOnly()) return;

    // The editor's own hotkey would toggle the verdict off again.
    event.preventDefault();
    event.stopImmediatePropagation();
    // A key that is held down must not answer the cards that follow.
    if (event.repeat || Htx.isSubmitting || Htx.isLoading) return;

    const choice = control.findLabel(verdict);
    if (!choice.sel) choice.toggleSelected();
    if (annotation.exists) Htx.updateAnnotation();
    else Htx.submitAnnotation();
  };

  // A plugin runs again for every annotation shown, so each run ends the one before.
  window.rulemillOneKey?.abort();
  window.rulemillOneKey = new AbortController();
  window.addEventListener("keydown", decide, { capture: true, signal: window.rulemillOneKey.signal });
}
