from decimal import Decimal

import keyring
import pytest
from keyring.backend import KeyringBackend

from tests.support.runs import Script
from tests.support.stored import stored_bytes
from tests.ui.driving import buttons, click, fill
from workbench.ui.new_run.dialog import NewRunDialog
from workbench.ui.settings.dialog import SettingsDialog

TYPED_KEY = "sk-typed-0123456789abcdef"


@pytest.fixture
def saved_keys():
    keys = {}

    class InMemory(KeyringBackend):
        priority = 1

        def get_password(self, service, username):
            return keys.get(username)

        def set_password(self, service, username, password):
            keys[username] = password

        def delete_password(self, service, username):
            del keys[username]

    usual = keyring.get_keyring()
    keyring.set_keyring(InMemory())
    yield keys
    keyring.set_keyring(usual)


def compatible_server(ui, desk):
    ui.launch(desk.workbench)
    click(ui.tool("settings"))
    dialog = ui.dialog(SettingsDialog)
    dialog.tabs.setCurrentWidget(page := dialog.pages["openai-chat"])
    ui.shows(page, "The key in use comes from OPENAI_API_KEY in your environment.")
    fill(page.url, desk.serve(Script(), key=TYPED_KEY).base_url("openai-chat"))
    return dialog, page


def test_a_connection_test_says_what_is_wrong_and_its_models_fill_the_form(ui, desk):
    dialog, page = compatible_server(ui, desk)
    click(page.test_button)
    ui.shows(page, "401")
    fill(page.key, TYPED_KEY)
    click(page.test_button)
    ui.shows(page, "which offers 2 models")
    click(dialog.done_button)
    ui.until(lambda: not ui.window.findChildren(SettingsDialog))
    assert desk.workbench.settings().providers["openai-chat"].base_url == desk.server.base_url("openai-chat")

    click(ui.tool("new_run"))
    names = ui.dialog(NewRunDialog).form.names
    ui.until(lambda: names.findText("openai-chat:other-model") >= 0)


def test_a_key_goes_into_the_keyring_and_into_no_file_and_can_be_forgotten(ui, desk, saved_keys):
    _, page = compatible_server(ui, desk)
    fill(page.key, TYPED_KEY)
    click(page.save_button)
    ui.shows(page, "The key in use comes from the system's keyring.")
    assert saved_keys == {f"openai-chat {page.url.text}": TYPED_KEY}
    assert not any(TYPED_KEY.encode() in stored_bytes(file) for file in desk.home.root.rglob("*") if file.is_file())
    click(page.forget)
    ui.shows(page, "comes from OPENAI_API_KEY")
    assert saved_keys == {}


def test_with_no_keyring_the_page_says_that_a_key_will_not_last(ui, desk):
    _, page = compatible_server(ui, desk)
    ui.shows(page, "This system has no keyring")
    fill(page.key, TYPED_KEY)
    click(page.save_button)
    ui.shows(page, "The key in use is held in memory only.")


def test_a_bad_address_keeps_the_dialog_open_and_saves_nothing(ui, desk):
    dialog, page = compatible_server(ui, desk)
    fill(page.url, "localhost 11434")
    click(dialog.done_button)
    ui.shows(page.url, "is not a server's address")
    assert (dialog.isVisible(), desk.workbench.settings().providers) == (True, {})


def test_a_price_is_saved_listed_and_removed(ui, desk):
    ui.launch(desk.workbench)
    ui.press("Ctrl+,")
    dialog = ui.dialog(SettingsDialog)
    dialog.tabs.setCurrentWidget(page := dialog.prices)
    for field, text in ((page.model, "openai-chat:qwen"), (page.rates.input, "0.125"), (page.rates.output, "$2")):
        fill(field, text)
    click(page.save_button)
    ui.shows(page, "$0.125")
    price = desk.workbench.settings().prices["openai-chat:qwen"]
    assert (price.input, price.output, price.cached) == (Decimal("0.125"), 2, Decimal("0.125"))
    click(ui.until(lambda: buttons(page).get("Remove the price of openai-chat:qwen")))
    ui.shows(page, "No price is saved.")
    assert desk.workbench.settings().prices == {}
