"""The commands about the program itself."""

from argparse import RawDescriptionHelpFormatter

from workbench.cli.flags.subcommands import Commands

_COMPLETION = """Add a line to your shell's start-up file:
  bash        eval "$(workbench completion bash)"
  zsh         eval "$(workbench completion zsh)"      (after compinit)
  fish        workbench completion fish | source
  PowerShell  workbench completion powershell | Out-String | Invoke-Expression"""


def add_itself(command: Commands) -> None:
    doctor = command("doctor", "doctor:doctor", "check keys, agents, servers, sandbox and plugins", run=False)
    doctor.add_argument("--project", metavar="DIR", help="also this folder's MCP servers and skills")
    logs = command("logs", "logs:show", "print the program's own log, or a report to share", run=False)
    what = logs.add_mutually_exclusive_group()
    what.add_argument("--lines", "-n", metavar="N", default="100", help="the last N lines (default 100)")
    what.add_argument("--report", action="store_true", help="versions and the recent log, without keys or your name")
    what.add_argument("--crash", action="store_true", help="the report of the last unexpected error")
    what.add_argument("--path", action="store_true", help="the folder that holds them")
    completion = command.bare("completion", "print the script that makes Tab complete commands, flags and runs")
    completion.set_defaults(handler="completion:script")
    completion.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"), type=str.lower)
    completion.formatter_class, completion.epilog = RawDescriptionHelpFormatter, _COMPLETION
