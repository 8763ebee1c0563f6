"""Label Studio in Chromium."""

import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=40_000)


class Editor:
    def __init__(self, page, studio):
        self.page, self._studio = page, studio

    def open_task(self, project, task_id):
        """Quick view."""
        self.page.goto(f"{self._studio.url}/projects/{project.id}/data?task={task_id}")
        self._wait_for_editor()

    def open_stream(self, project):
        self.page.goto(f"{self._studio.url}/projects/{project.id}/data")
        self.page.get_by_role("button", name="Label All Tasks").click()
        self._wait_for_editor()

    def label_as_displayed(self):
        self.page.get_by_label("Toggle open").click()
        self.page.get_by_text("Label Tasks As Displayed").click()
        self._wait_for_editor()

    def _wait_for_editor(self):
        expect(self.page.locator(".lsf-main-view__annotation")).to_be_visible()
        self.wait_for_hotkeys()

    def wait_for_hotkeys(self):
        """They are bound a moment after the first paint, which nothing on the page shows."""
        self.page.wait_for_timeout(800)

    @property
    def view(self):
        return self.page.locator(".lsf-main-view__annotation")

    def ticked(self):
        return [box.get_attribute("name") for box in self.view.locator("input:checked").all()]

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def submit(self):
        """From the keyboard. Returns the saved annotation."""
        with self.page.expect_response(
            lambda it: "/annotations" in it.url and "drafts" not in it.url and it.request.method != "GET"
        ) as saved:
            self.press("Control+Enter")
        assert saved.value.ok, saved.value.text()
        return saved.value.json()

    def screenshot(self, name):
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))


@contextmanager
def logged_in(browser, studio, theme="Light"):
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.set_default_timeout(40_000)
        context.route("**/heidi-tips*", lambda route: route.abort())
        context.add_init_script(f"localStorage.setItem('preferred-color-scheme', '{theme}')")
        page = context.new_page()
        page.goto(f"{studio.url}/user/login/")
        page.fill("#email", studio.login.email)
        page.fill("#password", studio.login.password)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        yield Editor(page, studio)
