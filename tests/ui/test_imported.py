from tests.exchange.importing.conftest import FIXTURES
from workbench.client.exchanging.importing import import_run


def test_an_imported_run_can_be_read_and_scrubbed_but_not_steered(ui, desk):
    run = desk.workbench.run(import_run(desk.workbench.link, FIXTURES / "lh").run_id)
    window = ui.launch(desk.workbench, run)
    ui.status("Imported")
    editor, session = ui.page.message.editor, window.hub.session
    assert not editor.isEnabled() and "imported, so it cannot" in editor.placeholderText()
    barred = ("continue", "controls", "fork", "bisect", "rewind", "add_breakpoint")
    assert not any(window.book[name].isEnabled() for name in barred) and window.book["compare"].isEnabled()
    audit = run.log.before(session.seq, 1, kinds=["verdict_imported"])[0].seq
    strip = ui.page.transcript.strip
    assert "No files" in strip.text(2) and "not verified here" in strip.text(audit)
    session.seek(audit)
    ui.until(lambda: session.seq == audit)
    assert ui.page.header.crumbs[1].text() == "Audit" and not any(window.book[name].isEnabled() for name in barred)
