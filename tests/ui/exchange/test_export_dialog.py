import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PySide6.QtGui import QDesktopServices

from tests.ui.driving import buttons, choose, click, fill
from workbench.client.exchanging.bundles import is_bundle, open_bundle
from workbench.client.exchanging.exporting import FORMATS
from workbench.ui.exchange.exporting import ExportDialog


@pytest.fixture
def dialog(ui, desk, bundle):
    ui.launch(desk.workbench, open_bundle(desk.workbench.link, bundle)).book["export"].trigger()
    return ui.dialog(ExportDialog)


def test_a_report_is_written_and_offered(ui, desk, dialog, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    click(dialog, "Export")
    ui.shows(dialog, "Wrote")
    report = desk.root / "user" / f"run-{ui.summary.id}.html"
    assert "Make the parts." in report.read_text()
    click(dialog, "Open")
    click(dialog, "Show the folder")
    assert opened == [str(report), str(report.parent)]
    ui.shows(dialog, "No program on this machine")


def test_the_name_follows_the_format_and_a_file_is_replaced_only_on_request(ui, desk, dialog):
    fill(dialog.path, desk.root / "no such folder/run.html")
    click(dialog, "Export")
    ui.shows(dialog, "there is no folder")
    (old := desk.root / "user/mine.workbench").write_text("old")
    fill(dialog.path, "mine.html")
    choose(dialog.formats, FORMATS["bundle"].label)
    click(dialog, "Export")
    ui.shows(dialog, "This file exists")
    assert old.read_text() == "old"
    click(dialog, "Replace")
    ui.shows(dialog, "Left out, since they may hold secrets")
    assert is_bundle(old.rename(old.with_suffix(""))) and "Open" not in buttons(dialog)


@pytest.mark.slow
def test_spans_go_to_an_endpoint_in_place_of_a_file(ui, desk, dialog):
    assert not dialog.endpoint.isVisible()
    choose(dialog.formats, FORMATS["otel"].label)
    with receiver() as (url, posts):
        fill(dialog.endpoint, url)
        click(dialog, "Send")
        ui.shows(dialog, "Sent ")
    assert posts and list((desk.root / "user").glob("run-*")) == []


@contextmanager
def receiver():
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", posts
        finally:
            server.shutdown()
