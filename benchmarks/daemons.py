"""A real HDFS, a real YARN and an S3 server, all on loopback. `make test-hadoop` fetches their programs."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.servers import LOOPBACK, QUICK_JVM, ROOT, SPARK_HOME, Servers, free_port

FETCHED = ROOT / "build/hadoop"
BUCKET, KEY, SECRET = "topics", "made-up-key", "made-up-secret"
# Only the file system's own, so that Spark keeps its versions of the rest.
S3A_JARS = ("hadoop-aws-*", "*bundle-*", "analyticsaccelerator-*")
COMMITTER_JAR = "spark-hadoop-cloud*"
# What Hadoop's own programs need and do not bring.
_SPARK_JARS = ("log4j-*", "slf4j-api-*", "commons-lang3-*", "commons-io-*")


def address(host: str = LOOPBACK) -> str:
    return f"{host}:{free_port()}"


def write_site(folder: Path, name: str, properties: Mapping[str, object]) -> None:
    entries = "".join(
        f"<property><name>{key}</name><value>{escape(str(value))}</value></property>\n"
        for key, value in properties.items()
    )
    folder.mkdir(exist_ok=True)
    (folder / f"{name}-site.xml").write_text(f"<configuration>\n{entries}</configuration>\n")


def hadoop(site: Path, main_class: str) -> list[str]:
    of_spark = [jar for name in _SPARK_JARS for jar in (SPARK_HOME / "jars").glob(name)]
    classes = ":".join(map(str, [site, *of_spark, FETCHED / "jars/*"]))
    options = [*QUICK_JVM.split(), "-Xmx1g", "--add-opens=java.base/java.lang=ALL-UNNAMED"]
    return ["java", *options, "-Dlog4j2.level=INFO", "-cp", classes, f"org.apache.hadoop.{main_class}"]


def start_hdfs(servers: Servers, site: Path, others: Mapping[str, str], block_bytes: int = 2**16) -> None:
    """It is the default file system. `others` are the properties of any other.

    Blocks are small by default, so that even a test's dump lies in several.
    """
    url = f"hdfs://{address(servers.address)}"
    stored_in = getattr(servers, "disk", servers.folder) / "hadoop"
    write_site(site, "core", {"fs.defaultFS": url, "hadoop.tmp.dir": stored_in, **others})
    ports = ["namenode.http-address", "datanode.address", "datanode.http.address", "datanode.ipc.address"]
    blocks = {"dfs.replication": 1, "dfs.blocksize": block_bytes, "dfs.namenode.fs-limits.min-block-size": 0}
    names = {"dfs.datanode.hostname": servers.address}
    write_site(site, "hdfs", {f"dfs.{name}": address(servers.address) for name in ports} | blocks | names)
    name_node = hadoop(site, "hdfs.server.namenode.NameNode")
    servers.run(*name_node, "-format")
    servers.start("namenode", *name_node, ready="Starting services required for active state")
    data_node = hadoop(site, "hdfs.server.datanode.DataNode")
    servers.start("datanode", *data_node, ready="Successfully sent block report")


def start_yarn(servers: Servers, site: Path) -> None:
    of_manager = [
        "address",
        "scheduler.address",
        "resource-tracker.address",
        "admin.address",
        "webapp.address",
    ]
    of_node = ["address", "localizer.address", "webapp.address", "collector-service.address"]
    properties = {
        **{f"yarn.resourcemanager.{name}": address() for name in of_manager},
        **{f"yarn.nodemanager.{name}": address() for name in of_node},
        "yarn.resourcemanager.hostname": LOOPBACK,
        "yarn.nodemanager.hostname": LOOPBACK,
        "yarn.resourcemanager.am.max-attempts": 1,
        "yarn.nodemanager.resource.memory-mb": 8192,
        "yarn.nodemanager.log-dirs": servers.folder / "containers",
        "yarn.nodemanager.disk-health-checker.enable": "false",
        # It would not start a container on a disk that is nine tenths full.
        "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
        # As on most sites, a container that outgrows its physical memory is killed.
        "yarn.nodemanager.pmem-check-enabled": "true",
        "yarn.nodemanager.vmem-check-enabled": "false",
        "yarn.nodemanager.env-whitelist": "JAVA_HOME,PATH,SPARK_LOCAL_IP",
        "yarn.resourcemanager.scheduler.class": (
            "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler"
        ),
    }
    write_site(site, "yarn", properties)
    manager = hadoop(site, "yarn.server.resourcemanager.ResourceManager")
    servers.start("resourcemanager", *manager, ready="Transitioned to active state")
    java_home = {"JAVA_HOME": str(Path(shutil.which("java") or "java").resolve().parents[1])}
    node = hadoop(site, "yarn.server.nodemanager.NodeManager")
    servers.start("nodemanager", *node, ready="Registered with ResourceManager", environment=java_home)


def start_s3(servers: Servers, audit_url: str) -> dict[str, str]:
    """Returns the Hadoop properties that reach it. They leave S3A nothing to look up elsewhere."""
    endpoint, data = address(), servers.folder / "s3/data"
    (data / BUCKET).mkdir(parents=True)
    environment = {
        "HOME": str(data.parent),
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_AUDIT_WEBHOOK_ENABLE": "on",
        "MINIO_AUDIT_WEBHOOK_ENDPOINT": audit_url,
    }
    command = FETCHED / "s3/bin/minio", "server", "--address", endpoint, data
    servers.start("s3", *command, ready=f"API: http://{endpoint}", environment=environment)
    return {
        "fs.s3a.endpoint": f"http://{endpoint}",
        "fs.s3a.endpoint.region": "us-east-1",
        "fs.s3a.cross.region.access.enabled": "false",
        "fs.s3a.path.style.access": "true",
        "fs.s3a.connection.ssl.enabled": "false",
        "fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key": KEY,
        "fs.s3a.secret.key": SECRET,
    }


def class_path(*names: str) -> str:
    return ":".join(str(jar) for name in names for jar in (FETCHED / "jars").glob(name))


def hadoop_fs(site: Path, *words: object, host: Servers | None = None) -> None:
    (host or Servers(site)).run(*hadoop(site, "fs.FsShell"), *words)
