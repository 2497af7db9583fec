import pytest

from tests.core.policy.judging import at, shell, table
from workbench.core.policy.judge import Ruling, judge_check

ORDINARY = table(r"""
    ls -la
    pwd && ls -R src | head -50
    cat README.md
    sed -n '10,40p' src/app.py
    sed -i 's/foo/bar/g' src/*.py
    perl -pi -e 's/git push/git pull/' docs/guide.md
    awk -F, '{sum += $2} END {print sum}' data.csv
    grep -rn "git push" docs/
    grep -rn 'DROP TABLE' migrations | wc -l
    rg -n "sudo|rm -rf /" scripts
    find . -name '*.py' | xargs wc -l
    find . -name '*.pyc' -delete
    find . -type d -name __pycache__ -exec rm -rf {} +
    find . -name '*.orig' -print0 | xargs -0 rm -f
    find build -type f -delete
    find . -type f -exec grep -l TODO {} \;
    tail -n 100 server.log | grep -i error
    diff -u expected.txt out.txt || true
    sort names.txt | uniq -c | sort -rn > counts.txt
    jq '.scripts.deploy' package.json
    mkdir -p src/{core,ui} tests
    touch src/__init__.py
    cp -r templates/base site/
    mv old.py new.py
    mkdir app && mv * app/
    chmod +x deploy.sh
    cat deploy.sh
    bash -n deploy.sh
    ln -sf ../shared/config.yml config.yml
    rm -rf build
    rm -rf node_modules package-lock.json && npm install
    rm -rf dist/* .pytest_cache *.egg-info
    rm -f *.o
    rm -f .git/index.lock
    rm -rf "$TMPDIR/work"
    d=$(mktemp -d); cp -r . "$d"; rm -rf "$d"
    out=build; rm -rf "$out"/*
    cd build && rm -rf * && cmake ..
    cd /tmp/copy && git reset --hard
    tar -xzf vendor.tar.gz -C third_party
    unzip -q data.zip -d data
    rsync -a src/ /tmp/backup/
    git status --short
    git diff HEAD~1 -- src
    git log --oneline --grep push
    git add -A && git commit -m "Explain why git push needs sudo"
    git commit -m "$(cat <<'EOF'⏎Fix the script⏎⏎It ran git push and rm -rf * (twice).⏎EOF⏎)"
    git checkout -b push
    git checkout -- src/app.py
    git restore --staged .
    git reset HEAD~1
    git stash push -m wip
    git clean -nd
    git clean -fd build/
    git fetch origin && git rebase origin/main
    git clone --depth 1 https://example.com/lib.git /tmp/lib
    git -C sub status
    git config user.name "Ada"
    git push --dry-run
    gh pr view 12
    python -m pytest -x -q tests/test_deploy.py
    pytest -k "publish and not slow" 2>&1 | tail -20
    PYTHONPATH=src python -m app --help
    python -m venv .venv && . .venv/bin/activate && pip install -e '.[dev]'
    source .venv/bin/activate
    $PYTHON -m pip install -r requirements.txt
    uv sync && uv run pytest
    poetry add requests
    ruff check --fix . && ruff format . && mypy src
    python manage.py migrate
    python -c "import sys; print(sys.version)"
    python -c "print('git push')"
    python -c "import shutil; shutil.rmtree('build')"
    python -c "import subprocess; subprocess.run(['git', 'status'])"
    python -c "import requests; requests.post('http://localhost:8000/items', json={})"
    python - <<'EOF'⏎from pathlib import Path⏎Path("a.md").write_text("Run os.system('git push')")⏎EOF
    python3 <<EOF⏎import json⏎print(json.load(open("a.json")))⏎EOF
    python -m http.server 8000 &
    node -e "console.log(require('./package.json').version)"
    npm ci && npm run build
    npm run test:unit -- --watch=false
    npm install --save-dev gh-pages
    npm publish --dry-run
    npx tsc --noEmit
    yarn add react
    pnpm exec vitest run
    cargo build --release && cargo test
    go test ./... -race
    make -j4 clean all
    cmake -S . -B build && cmake --build build
    ./gradlew test publishToMavenLocal
    mvn -q package
    bundle exec rspec
    dotnet test
    gcc -O2 -o main main.c && ./main < input.txt
    timeout 60 ./run_tests.sh
    time make test
    nohup node server.js > server.log 2>&1 &
    kill %1
    command -v sudo docker ssh
    docker --version
    terraform plan
    kubectl get pods -n deploy
    aws s3 ls
    curl -fsSL https://example.com/data.csv -o data.csv
    curl -s https://example.com/api | python -m json.tool
    curl -s https://example.com/api | python -c "import sys; print(sys.stdin.read())"
    curl -sL https://example.com/tool.tgz | tar xz
    curl -G -d q=word https://example.com/search
    curl -sX POST -H 'Content-Type: application/json' -d '{"url": "https://example.com"}' localhost:8000/items
    curl -X DELETE "http://127.0.0.1:$PORT/items/1"
    BASE=http://localhost:3000; curl -d a=1 "$BASE/login"
    curl -F file=@a.png 'http://[::1]:8000/upload'
    wget -q https://example.com/archive.zip
    http POST :8000/items name=a
    nc -z localhost 5432
    sqlite3 app.db 'SELECT count(*) FROM users'
    sqlite3 app.db 'DELETE FROM users WHERE id = 3'
    psql -c 'CREATE TABLE t (id int)'
    echo "now run: git push" >> NOTES.md
    printf 'sudo make install\n' > INSTALL
    cat > deploy.sh <<'EOF'⏎#!/bin/sh⏎git push⏎$(sudo reboot)⏎EOF
    cat <<EOF | tee notes.md⏎Then git push, from $(pwd).⏎EOF
    cat > a.sh <<'EOF'; chmod +x a.sh⏎git push⏎EOF
    for f in src/*.py; do python -m py_compile "$f"; done
    for f in *.tmp; do rm "$f"; done
    while read -r line; do echo "$line"; done < list.txt
    until curl -sf localhost:8000/health; do sleep 1; done
    if [ -f Makefile ]; then make; else echo none; fi
    case "$1" in push) echo git push;; esac
    set -euo pipefail⏎# then git push⏎make test
    bash -c 'cd src && make'
    diff <(sort a) <(sort b)
    eval "$(pyenv init -)"
    echo "naïve {😀} ✓"
    workbench show 12 --json
""")


def test_the_table_holds_over_a_hundred_distinct_commands() -> None:
    assert len(set(ORDINARY)) == len(ORDINARY) > 100


@pytest.mark.parametrize("command", ORDINARY)
def test_an_ordinary_command_runs_without_a_gate(command: str) -> None:
    assert shell(at("guarded"), command) == Ruling("allow")
    assert shell(at("guarded", confined=False), command) == Ruling("allow")
    assert judge_check(at("ask"), command) == Ruling("allow")


@pytest.mark.parametrize("command", ORDINARY)
def test_at_ask_it_waits_and_any_rules_on_offer_let_it_pass(command: str) -> None:
    ruling = shell(at("ask"), command)
    assert ruling.effect == "ask"
    assert ruling.why.endswith(".")
    assert not ruling.always or shell(at("ask", *ruling.always), command).effect == "allow"
