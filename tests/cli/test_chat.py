import os
import pty
import signal
import subprocess

import pytest

from tests.cli.command import Project
from tests.support.tools import with_tools

STORY = " ".join(f"word{number}" for number in range(100))
SCRIPT = f"""
[[reply]]
when = "story"
text = "{STORY}"

[[reply]]
when = "escape"
text = "a\\u001b]0;title\\u0007b\\u009b2Jc"

[[reply]]
when = "order"
[[reply.tool_calls]]
name = "ask_questions"
arguments.questions = [{{ key = "size", prompt = "Which size?", options = ["S", "M"] }}]

[[reply]]
step = 2
tool_calls = [{{ name = "pay", arguments = {{ path = "PAYMENTS" }} }}]

[[reply]]
step = 3
text = "{{result}}"

[[reply]]
when = "fail"
error = {{ message = "No such model", status = 400 }}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("chat"))
    (project.folder / "replies.toml").write_text(
        SCRIPT.replace("PAYMENTS", str(project.folder / "paid"))
    )
    (project.folder / "deskline.toml").write_text(with_tools(config='[company]\nid = "shop"'))
    with project.up("--model=scripted:replies.toml", environment={"DESKLINE_LEASE_SECONDS": "2"}):
        yield project


def test_a_reply_streams_and_resumes_exactly_when_the_gateway_dies(project):
    with project.chatting("story") as chat:
        beginning = chat.stdout.read1()
        os.kill(project.state["pids"]["gateway"], signal.SIGKILL)
        assert 0 < len(beginning) < len(STORY)
        assert (beginning + chat.stdout.read()).decode() == STORY + "\n"
        assert chat.wait() == 0


def test_a_reply_that_starts_again_is_shown_whole_on_a_new_line(project):
    with project.chatting("story") as chat:
        chat.stdout.read1()
        os.kill(project.state["pids"]["services"], signal.SIGKILL)
        assert chat.stdout.read().decode().endswith(f"\n{STORY}\n")
        assert b"starts again" in chat.stderr.read()
        assert chat.wait() == 0


def test_a_failed_run_ends_piped_input_with_an_error(project):
    assert "provider_error" in project.refusal("chat", stdin="fail\nstory\n")


def test_questions_and_approvals_are_answered_at_the_terminal(project):
    done = project.run("chat", stdin="order\nXL\n2\nmaybe\ny\n")
    assert (done.stdout, (project.folder / "paid").read_text()) == ("Paid 100.\n", "paid 100\n")
    assert (done.stderr.count("Your answer"), done.stderr.count("Allow?")) == (2, 2)
    assert "the input has ended" in project.run("chat", stdin="order\n").stderr


def test_control_characters_do_not_reach_the_terminal(project):
    assert project.run("chat", stdin="escape").stdout == "a\ufffd]0;title\ufffdb\ufffd2Jc\n"


def test_url_and_token_sign_in_and_a_wrong_token_is_refused(project):
    options = "chat", f"--url={project.state['url']}", "--data-dir=elsewhere"
    token = project.run("token", "--user=ada").stdout.strip()
    assert project.run(*options, f"--token={token}", stdin="escape").returncode == 0
    assert "JWT" in project.refusal(*options, "--token=wrong", stdin="escape")


def test_at_a_terminal_ctrl_c_cancels_the_run_and_the_chat_goes_on(project):
    keyboard, terminal = pty.openpty()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with project.started("chat", stdin=terminal, **pipes) as chat:
        os.write(keyboard, b"story\n")
        chat.stdout.read1()
        chat.send_signal(signal.SIGINT)
        os.write(keyboard, b"escape\n\x04")
        output, notes = chat.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert b"[Cancelled.]" in notes
    assert b"word99" not in output
    assert output.endswith(b"2Jc\n")
    assert chat.returncode == 0
