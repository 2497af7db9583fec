import os

# No test may reach a real provider, keyring or screen.
for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "OPENAI_")) or name == "WORKBENCH_HOME":
        del os.environ[name]
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
