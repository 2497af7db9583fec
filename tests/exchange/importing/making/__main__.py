"""Makes the fixtures again: `python -m tests.exchange.importing.making HARBORS_PYTHON`.

`claude`, `codex`, `node` and `lh-harness` must be on the PATH. Their own prompts and this machine's paths are left out.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.exchange.importing.making import programs

FIXTURES = Path(__file__).parent.parent / "fixtures"
LEFT_OUT = "[The program's own words are left out.]"
# Lines that hold nothing but a program's prompts and settings.
DROPPED = ("api-request", "api-request-shape", "api-request-blob", "world_state", "thread_settings_applied")
PROMPTS = ("harness_feedback", "stderr_tail")
SETTINGS = ("slash_commands", "skills", "plugins", "capabilities", "collaboration_mode", "permission_profile")
SETTINGS += ("rendered", "metadata", "internal_chat_message_metadata_passthrough", "file_system_sandbox_policy")
OURS = re.compile(r"MARK-|SUB-|codex exec|hello\.txt|'missing'|^iVBOR|^data:image|^\{|^\d{4}-\d\d-\d\dT")


def stripped(value, name=""):
    """No text that we scripted is long, but for those that OURS finds."""
    if isinstance(value, dict):
        if "attachment" in value:
            kind = value["attachment"]["type"]
            value |= {
                "attachment": {"type": kind} | ({"systemPrompt": [LEFT_OUT]} if kind == "prompt_snapshot" else {})
            }
        kept = (key for key in value if key not in SETTINGS or "assistant_visible_output" in str(value[key]))
        return {key: stripped(value[key], key) for key in kept}
    if isinstance(value, list):
        return [stripped(each, name) for each in value]
    if not isinstance(value, str) or not value:
        return value
    if tag := re.match(r"<([a-z_-]+)>", value):
        return value if tag[1] == "command-name" else f"<{tag[1]}>{LEFT_OUT}</{tag[1]}>"
    is_ours = name not in PROMPTS and (len(value) < 100 or " " not in value or OURS.search(value))
    return value if is_ours else LEFT_OUT


def keep(path, target, root):
    target.parent.mkdir(parents=True, exist_ok=True)
    text = path.read_text().replace(str(root), "/home/user").replace(re.sub(r"\W|_", "-", str(root)), "-home-user")
    text = re.sub(r"/tmp/(claude-\d+|cc-socks)", "/home/user/tmp", re.sub(r"/[\w./-]*/bin/codex", "codex", text))
    if path.suffix == ".txt":
        is_prompt = path.stem.endswith(("_input", "_prompt", "_feedback"))
        task = f"\n\nOriginal task:\n{programs.GOAL}\n\nTask-contract" if path.stem == "manager_input" else ""
        target.write_text(LEFT_OUT + task if is_prompt else text)
    elif path.suffix == ".json":
        target.write_text(json.dumps(stripped(json.loads(text)), ensure_ascii=False, indent=1) + "\n")
    else:
        records = [json.loads(line) for line in text.split("\n") if line]
        records = [
            r for r in records if r.get("type") not in DROPPED and r.get("payload", {}).get("type") not in DROPPED
        ]
        lines = (json.dumps(stripped(record), ensure_ascii=False, separators=(",", ":")) for record in records)
        target.write_text("".join(f"{line}\n" for line in lines))


def main(harbor):
    shutil.rmtree(FIXTURES, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        claude, codex, lh = (Path(scratch).resolve() / name for name in ("a", "b", "c"))
        programs.claude(claude)
        programs.codex(codex)
        programs.lh_harness(lh)
        (session,) = claude.glob(".claude/projects/*/*.jsonl")
        keep(session, FIXTURES / "claude/session.jsonl", claude)
        for path in session.with_suffix("").glob("subagents/*.jsonl"):
            keep(path, FIXTURES / "claude/session/subagents" / path.name, claude)
        for path in codex.glob(".codex/sessions/*/*/*/*.jsonl"):
            keep(path, FIXTURES / "codex" / path.name, codex)
        keep(claude / "stream.jsonl", FIXTURES / "claude-stream.jsonl", claude)
        keep(codex / "stream.jsonl", FIXTURES / "codex-stream.jsonl", codex)
        run = lh / "runs/greeting"
        for path in (run / "lh_harness/report.json", *run.glob("lh_harness/role_orchestration/*.jsonl")):
            keep(path, FIXTURES / "lh" / path.relative_to(run), lh)
        for path in run.glob("lh_harness/role_orchestration/rounds/*/*"):
            if re.search(r"trajectory|metadata|_input|_prompt|task_contract", path.name):
                keep(path, FIXTURES / "lh" / path.relative_to(run), lh)
    (FIXTURES / "atif").mkdir()
    (FIXTURES / "atif/dot.png").write_bytes(programs.DOT)
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}  # or importing Harbor fetches a list of prices
    subprocess.run([harbor, Path(__file__).with_name("by_harbor.py"), FIXTURES], env=offline, check=True)


main(sys.argv[1])
