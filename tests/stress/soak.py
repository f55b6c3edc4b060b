"""Keep a Tomcat on loopback under load and redeployment, check each answer, and print its memory each minute.

python -m tests.stress.soak SEED MINUTES [OPTIONS…]
"""

import gzip
import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.compiling import compile_java
from benchmarks.jobs import jars
from tests.support.vms import clean_environment, hotspot_vm, samovar_vm

USERS = 4
PAUSE_SECONDS = 0.04  # After each of a user's requests.
LONGEST_VISIT = 200  # Requests on one connection and session.
LEVEL = 1.05  # The most that the last third of a run may have grown over the second.


def visit(port, path, draw):
    """Yield whether each answer is right."""
    connection, headers, visits = http.client.HTTPConnection("127.0.0.1", port, timeout=60), {}, 0
    headers["Accept-Encoding"] = draw.choice(["gzip", "identity"])
    for _ in range(draw.randint(1, LONGEST_VISIT)):
        words = [f"w{draw.randrange(9999)}" for _ in range(draw.choice([3, 30, 600]))]
        text = "-".join(words)
        method, query, body = draw.choice(
            [("GET", f"?words={text}", None), ("POST", "", text)] * 9 + [("GET", "", None)]
        )
        connection.request(method, f"{path}/{query}", body, headers)
        response = connection.getresponse()
        answer = gzip.decompress(response.read()) if response.getheader("Content-Encoding") else response.read()
        if cookie := response.getheader("Set-Cookie"):
            headers["Cookie"] = cookie.split(";")[0]
        visits += response.status == 200
        yield answer.decode() == " ".join([str(visits), *sorted(words)]) if query or body else response.status == 400
        time.sleep(PAUSE_SECONDS)
    connection.close()


def use(server, port, redeploys, draw, deadline):
    counts = Counter()
    while time.monotonic() < deadline:
        try:
            for is_right in visit(port, "/passing" if redeploys else "/lasting", draw):
                counts.update(requests=1, failed=not is_right)
                if time.monotonic() > deadline:
                    break
        except (OSError, http.client.HTTPException):
            counts.update(requests=1, failed=1)
            time.sleep(1)
        if redeploys:
            print(file=server.stdin, flush=True)
            counts.update(redeployments=server.stdout.readline() == "redeployed\n")
    return counts


def resident_mib(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) // 1024


def soak(seed, seconds, *options):
    """Give counts of what happened, and the VM's resident memory at the end of each minute."""
    libraries = jars("tomcat10-embed-core", "tomcat10-annotations-api")
    classes = compile_java(hotspot_vm().home, [Path(__file__).with_name("Server.java")], ["-cp", libraries])
    with tempfile.TemporaryDirectory() as folder:
        saving = [f"-XX:CodeCacheDirectory={folder}/code", "-XX:-CompileAfterExit", "-XX:StatsFile=counters.json"]
        command = [samovar_vm().java, *saving, *options, "-cp", f"{classes}:{libraries}", "Server"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with (
            subprocess.Popen(command, cwd=folder, env=clean_environment(), **pipes) as server,
            ThreadPoolExecutor(USERS) as pool,
        ):
            port, deadline, memory = int(server.stdout.readline()), time.monotonic() + seconds, []
            users = [pool.submit(use, server, port, n == 0, Random(f"{seed} {n}"), deadline) for n in range(USERS)]
            while (left := deadline - time.monotonic()) > 0:
                time.sleep(min(left, 60))
                memory.append(resident_mib(server.pid))
                print(f"minute {len(memory)}: {memory[-1]} MiB", flush=True)
            counts = sum((user.result() for user in users), Counter())
        assert server.returncode == 0
        counters = json.loads(Path(folder, "counters.json").read_text())
    counts.update({name: counters["compiler"][name] for name in ("compiled", "deoptimizations", "freed_bytes")})
    return counts + Counter(unloaded=counters["classes"]["unloaded"]), memory


if __name__ == "__main__":
    counts, memory = soak(sys.argv[1], 60 * int(sys.argv[2]), *sys.argv[3:])
    third = max(len(memory) // 3, 1)
    growth = mean(memory[-third:]) / mean(memory[-2 * third :][:third])
    print(f"{dict(counts)}; {counts['failed']} failed; the last third took {growth:.2f}x the memory of the second")
    sys.exit(counts["failed"] > 0 or growth > LEVEL)
