"""The `export` command and its flags."""

from workbench.cli.flags.subcommands import Commands


def add_export(command: Commands) -> None:
    added = command("export", "exporting:export", "write a run as a report, a bundle, a trajectory or spans")
    added.add_argument(
        "--format", metavar="FORMAT", help="html, bundle, atif or otel; by default, as FILE's suffix says"
    )
    added.add_argument(
        "--output",
        "-o",
        metavar="FILE",
        help="ends in .html, .workbench, .json or .jsonl; by default the run's id, here",
    )
    spans = added.add_argument_group("OpenTelemetry")
    spans.add_argument("--endpoint", metavar="URL", help="send the spans to this OTLP/HTTP receiver, and write no file")
    spans.add_argument("--content", action="store_true", help="include messages, and tools' arguments and results")
