"""The stand-alone app's `python3`: the standard library alone, for the keeper, the demo and the bundled tasks."""

import os
import sys

USAGE = "usage: python3 [-BEIPSbqsu] [-W ACTION] [-c CODE | -m MODULE | FILE | -] [ARGUMENT ...]"


def refuse(cause: str) -> None:
    print(f"python3: {cause}\n{USAGE}\nThis is the small Python inside Horizon Workbench.", file=sys.stderr)
    sys.exit(2)


def read_options(words: list[str]) -> dict[str, str]:
    """Takes them off the front of `words`. Not with getopt, since all that follows -c or -m is the program's."""
    options: dict[str, str] = {}
    while words and words[0].startswith("-") and words[0] != "-" and not options.keys() & {"c", "m"}:
        letters = words.pop(0)[1:].replace("-version", "V")
        if letters == "-":
            break
        while letters:
            letter, letters, value = letters[0], letters[1:], ""
            if letter in "cmWX":
                if not letters and not words:
                    refuse(f"-{letter} needs an argument")
                value, letters = letters or words.pop(0), ""
            elif letter not in "BEIPSVbqsu":
                refuse(f"unknown option -{letter}{letters}")
            options[letter] = value
    return options


def set_up(options: dict[str, str], first: str) -> None:
    environ = {} if options.keys() & {"E", "I"} else os.environ
    sys.dont_write_bytecode = "B" in options or bool(environ.get("PYTHONDONTWRITEBYTECODE"))
    sys.path[:0] = [os.path.abspath(folder) for folder in environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    if not options.keys() & {"I", "P"}:
        sys.path.insert(0, first)
    if "u" in options or environ.get("PYTHONUNBUFFERED"):
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if "W" in options:
        import warnings

        warnings._processoptions([options["W"]])  # type: ignore[attr-defined]
    if "S" not in options:
        import site

        site.setquit()


def run(words: list[str]) -> None:
    options = read_options(words)
    if "V" in options:
        print("Python", sys.version.split()[0])
        return
    program = sys.modules["__main__"] = type(sys)("__main__")
    if "m" in options:
        import runpy

        set_up(options, os.getcwd())
        sys.argv[:] = ["-m", *words]
        runpy._run_module_as_main(options["m"])  # type: ignore[attr-defined]  # what Python itself calls
        return
    source: str | bytes
    if "c" in options:
        name, source, first, words = "<string>", options["c"], "", ["-c", *words]
    elif not words or words[0] == "-":
        if sys.stdin.isatty():
            refuse("there is no interactive prompt")
        name, source, first = "<stdin>", sys.stdin.buffer.read(), ""
    else:
        name = program.__file__ = os.path.abspath(words[0])
        first = os.path.dirname(os.path.realpath(name))
        try:
            with open(name, "rb") as file:
                source = file.read()
        except OSError as error:
            refuse(f"can't open file {name!r}: {error.strerror}")
    set_up(options, first)
    sys.argv[:] = words or [""]
    exec(compile(source, name, "exec"), vars(program))


ours = sys.modules["__main__"]  # kept alive, while the program takes its name
try:
    run(sys.argv[1:])
except Exception as error:  # or PyInstaller adds a line of its own
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    sys.excepthook(type(error), error.with_traceback(trace), trace)
    sys.exit(1)
