"""The compose file and the Kubernetes manifests. No container engine or cluster runs them."""

import copy
import json
import shutil
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from pydantic import ByteSize, TypeAdapter

from ringmill_service.settings import Limits
from service.harness import RINGMILL, clean_environment, serving
from system.dashboard import DASHBOARD
from system.programs import DEPLOY, REPOSITORY, run, serve_variables

KUBERNETES_VERSION = "1.33"


@pytest.fixture(scope="module")
def deploy(tmp_path_factory):
    """A copy of deploy/, with secrets of its own."""
    folder = tmp_path_factory.mktemp("checkout") / "deploy"
    shutil.copytree(DEPLOY, folder, ignore=shutil.ignore_patterns("secrets", "keys"))
    run(folder / "docker/make-secrets.sh")
    (folder / "kubernetes/keys").write_text("a-key\n")
    return folder


@pytest.fixture(scope="module")
def compose(deploy):
    return json.loads(run("docker-compose", "config", "--format=json", cwd=deploy / "docker"))


@pytest.fixture(scope="module")
def manifests(deploy):
    documents = yaml.safe_load_all(run("kustomize", "build", deploy / "kubernetes"))
    return {document["kind"]: document for document in documents}


@pytest.fixture
def pod(manifests):
    return manifests["Deployment"]["spec"]["template"]["spec"]


def on_host(service, path):
    """The file that a container sees at a path."""
    mounts = [mount for mount in service["volumes"] if Path(path).is_relative_to(mount["target"])]
    mount = max(mounts, key=lambda mount: len(mount["target"]))
    return Path(mount["source"], Path(path).relative_to(mount["target"]))


def read_in(service, path):
    return yaml.safe_load(on_host(service, path).read_text())


def test_secrets_are_private_and_made_once(deploy):
    folder = deploy / "docker/secrets"
    made = {path.name: path.read_text() for path in folder.iterdir()}
    assert len({bytes.fromhex(text) for text in made.values()}) == 2
    assert folder.stat().st_mode & 0o777 == 0o700
    run(deploy / "docker/make-secrets.sh")
    assert {path.name: path.read_text() for path in folder.iterdir()} == made


def test_secrets_stay_out_of_git_and_the_image_has_all_its_sources():
    for secret in ("docker/secrets/keys", "kubernetes/keys"):
        run("git", "check-ignore", DEPLOY / secret, cwd=REPOSITORY)
    rules = (REPOSITORY / ".dockerignore").read_text().splitlines()
    allowed = {rule[1:] for rule in rules if rule.startswith("!")}
    packages = {path.parent.name for path in REPOSITORY.glob("*/ringmill*/") if path.is_dir()}
    assert "*" in rules
    assert allowed == packages - {"build", "dist"} | {"pyproject.toml", "README.md"}


def test_compose_publishes_on_loopback_and_finds_its_files(compose):
    for service in compose["services"].values():
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
        for mount in service.get("volumes", []):
            assert mount["type"] == "volume" or Path(mount["source"]).is_dir()
    ringmill = compose["services"]["ringmill"]
    assert Path(ringmill["build"]["context"], ringmill["build"]["dockerfile"]).is_file()
    assert set(ringmill["environment"]) <= serve_variables()
    [secret] = ringmill["secrets"]
    assert ringmill["environment"]["RINGMILL_API_KEYS_FILE"] == secret["target"]


def test_compose_leads_grafana_to_prometheus_and_that_to_ringmill(compose):
    services = compose["services"]
    address = {name: f"{name}:{entry['ports'][0]['target']}" for name, entry in services.items()}
    nodes = read_in(services["prometheus"], "/etc/prometheus/nodes/nodes.yml")
    assert nodes == [{"targets": [address["ringmill"]]}]

    grafana, provisioning = services["grafana"], "/etc/grafana/provisioning"
    [source] = read_in(grafana, f"{provisioning}/datasources/prometheus.yml")["datasources"]
    assert source["url"] == f"http://{address['prometheus']}"
    scraping = read_in(services["prometheus"], "/etc/prometheus/prometheus.yml")["global"]
    assert source["jsonData"]["timeInterval"] == scraping["scrape_interval"]

    [provider] = read_in(grafana, f"{provisioning}/dashboards/ringmill.yml")["providers"]
    home = grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert Path(home).parent == Path(provider["options"]["path"])
    assert read_in(grafana, home) == DASHBOARD


def test_manifests_fit_the_schema_and_a_misspelling_would_not(manifests):
    assert set(manifests) == {"Deployment", "Service", "Secret", "PodDisruptionBudget"}
    for manifest in manifests.values():
        kubernetes_validate.validate(manifest, KUBERNETES_VERSION, strict=True)
    spoiled = copy.deepcopy(manifests["Deployment"])
    spoiled["spec"]["template"]["spec"]["enableServiceLink"] = False
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(spoiled, KUBERNETES_VERSION, strict=True)


def test_manifests_refer_to_each_other(manifests, pod):
    labels = manifests["Deployment"]["spec"]["template"]["metadata"]["labels"]
    assert manifests["Service"]["spec"]["selector"] == labels
    assert manifests["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == labels
    assert pod["volumes"][0]["secret"]["secretName"] == manifests["Secret"]["metadata"]["name"]
    user = "USER {runAsUser}:{runAsGroup}\n".format(**pod["securityContext"])
    assert user in (DEPLOY / "docker/Dockerfile").read_text()

    memory = pod["containers"][0]["resources"]["limits"]["memory"]
    budgets = Limits.max_queue_bytes + Limits.max_table_bytes
    assert TypeAdapter(ByteSize).validate_python(memory + "B") >= 2 * budgets


def test_the_pods_settings_give_a_node_that_answers_its_probes(deploy, pod):
    [container] = pod["containers"]
    settings = {entry["name"]: entry.get("value", "2") for entry in container["env"]}
    assert set(settings) <= serve_variables()
    assert float(settings["RINGMILL_DRAIN_SECONDS"]) < pod["terminationGracePeriodSeconds"]
    assert settings["RINGMILL_API_KEYS_FILE"] == container["volumeMounts"][0]["mountPath"] + "/keys"

    settings["RINGMILL_API_KEYS_FILE"] = str(deploy / "kubernetes/keys")
    with serving("--drain-seconds=0", env=settings) as node:
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert node.http.get(container[probe]["httpGet"]["path"]).status_code == 200
        assert node.http.get("/v1/limits").status_code == 401


def test_service_links_are_off_because_they_would_stop_the_node(pod):
    assert pod["enableServiceLinks"] is False
    linked = clean_environment(RINGMILL_PORT="tcp://127.0.0.1:8000")
    assert "RINGMILL_PORT" in run(RINGMILL, "serve", env=linked, status=2, timeout=120)
