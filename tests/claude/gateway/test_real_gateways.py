"""Real nginx and LiteLLM, on loopback, in front of the stand-in. They run the snippets that we ship."""

import os
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager

import pytest
import trustme

from advisor_setup.knowledge.library import CONTENT
from support import upstream
from support.standin import Request, StandIn

ANTHROPIC = "https://api.anthropic.com"
SYSTEM_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt"
MASTER_KEY = "sk-made-up-master-key"
PAIR = ("--model", "claude-sonnet-5-5", "--advisor", "claude-opus-5-5")

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{ listen 127.0.0.1:{port}; {location} location = /error {{ return 400; }} }}
}}
"""
DROP_HEADER = 'proxy_intercept_errors off; proxy_set_header anthropic-beta "";'
OWN_ERROR_PAGE = DROP_HEADER.replace("off;", "on; error_page 400 /error;")
OPENAI_MODEL = """model_list:
  - model_name: translated
    litellm_params: {{model: openai/my-model, api_base: "{url}/v1", api_key: made-up}}
"""


def program(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set: run .ci/install-gateways")


def snippet(name, replacements):
    text = (CONTENT / "gateways" / name).read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    return text


@contextmanager
def reserved_port():
    """A gateway can listen on it. While the gateway starts, Linux gives it to no other test's server."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextmanager
def serving(argv, port, folder, **env):
    log = folder / "log"
    with log.open("wb") as output:
        env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", **env}
        process = subprocess.Popen(argv, cwd=folder, env=env, stdout=output, stderr=output)
    try:
        for _ in range(3600):
            assert process.poll() is None, log.read_text()
            with socket.socket() as attempt:
                if attempt.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        else:
            pytest.fail(f"The gateway did not start:\n{log.read_text()}")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def nginx(tmp_path, standin):
    """Starts the snippet, with its TLS checks, against the stand-in. `change` replaces one directive."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    standin.socket = context.wrap_socket(standin.socket, server_side=True)
    standin.answer = upstream.api

    def start(change=None):
        replacements = {
            ANTHROPIC: f"https://127.0.0.1:{standin.server_port}; proxy_ssl_name localhost",
            SYSTEM_AUTHORITIES: str(tmp_path / "ca.pem"),
            **({"proxy_intercept_errors off;": change} if change else {}),
        }
        config = tmp_path / "nginx.conf"
        config.write_text(NGINX.format(port=port, location=snippet("nginx.conf", replacements)))
        argv = [program("ADVISOR_SETUP_TEST_NGINX"), "-e", "stderr", "-p", tmp_path, "-c", config]
        return serving(argv, port, tmp_path)

    with reserved_port() as port:
        yield start


@pytest.fixture(scope="module")
def litellm_server(tmp_path_factory):
    binary, folder = program("ADVISOR_SETUP_TEST_LITELLM"), tmp_path_factory.mktemp("litellm")
    with reserved_port() as port, StandIn() as behind:
        replacements = {ANTHROPIC: behind.url, "model_list:\n": OPENAI_MODEL.format(url=behind.url)}
        (folder / "litellm.yaml").write_text(snippet("litellm.yaml", replacements))
        with serving(
            [binary, "--config", "litellm.yaml", "--host", "127.0.0.1", "--port", str(port)],
            port,
            folder,
            ANTHROPIC_API_KEY="made-up",
            LITELLM_MASTER_KEY=MASTER_KEY,
            LITELLM_LOCAL_MODEL_COST_MAP="True",
            LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
        ) as url:
            yield url, behind
        behind.shutdown()


@pytest.fixture
def litellm(litellm_server, world):
    url, behind = litellm_server
    behind.answer = upstream.api
    world.env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": MASTER_KEY}
    return behind


def probe(world, *args):
    return world.run("gateway", "--json", "--yes", *PAIR, *args).json


def assert_consulted(result):
    assert (result["verdict"], result["reason"]) == ("passes", "reviewed"), result
    assert result["live"]["cost_usd"] == pytest.approx(0.018)


def test_the_nginx_snippet_carries_a_consultation(world, nginx):
    with nginx() as url:
        assert_consulted(probe(world, "--url", url, "--live"))


@pytest.mark.parametrize(
    ("change", "verdict"), [(DROP_HEADER, "drops-header"), (OWN_ERROR_PAGE, "rewrites-errors")]
)
def test_nginx_misconfigured(world, nginx, change, verdict):
    with nginx(change) as url:
        assert probe(world, "--url", url)["verdict"] == verdict


def test_nginx_before_an_upstream_without_the_advisor(world, nginx, standin):
    standin.answer = lambda request: upstream.api(request, knows_tool=False)
    with nginx() as url:
        assert probe(world, "--url", url)["verdict"] == "rejects-tool"


def test_nginx_with_a_doubled_path(world, nginx):
    with nginx() as url:
        assert probe(world, "--url", f"{url}/v1")["reason"] == "doubled-path"


def test_the_litellm_snippet_carries_a_consultation(world, litellm):
    assert_consulted(probe(world, "--live"))


def test_litellm_emulates_the_advisor_for_an_openai_upstream(world, litellm, monkeypatch):
    monkeypatch.setattr(Request, "is_message", True)
    litellm.answer = upstream.openai_api
    result = probe(world, "--model", "translated")
    assert result["verdict"] == "emulates", result


def test_litellm_before_an_upstream_without_the_advisor(world, litellm):
    litellm.answer = lambda request: upstream.api(request, knows_tool=False)
    result = probe(world)
    assert result["verdict"] == "rejects-tool"


def test_litellm_with_a_wrong_key(world, litellm):
    world.env["ANTHROPIC_API_KEY"] = "sk-not-the-master-key"
    assert probe(world)["verdict"] == "auth-failed"


def test_litellm_with_a_doubled_path(world, litellm):
    assert probe(world, "--url", world.env["ANTHROPIC_BASE_URL"] + "/v1")["reason"] == "doubled-path"


def test_litellm_with_a_model_that_it_does_not_list(world, litellm):
    assert probe(world, "--model", "team-model")["reason"] == "model-refused"
