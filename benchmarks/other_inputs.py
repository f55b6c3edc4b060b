"""A second input for each job, to warm the code cache with something other than what is then timed.

Each is other work for the same application: other sources, scripts, queries or data.
"""

# fmt: off
from collections.abc import Callable
from pathlib import Path

from benchmarks import jobs
from benchmarks.jobs import put, sentences, sources

Prepare = Callable[[Path, Path], list[str]]


def with_files(prepare: Prepare, files: Callable[[], dict[str, str]], *options: str) -> Prepare:
    def prepare_other(work: Path, jdk: Path) -> list[str]:
        arguments = prepare(work, jdk)
        for name, text in files().items():
            put(work, name, text)
        return [*options, *arguments]

    return prepare_other


def text(count: int) -> str:
    return "\n".join(sentences(count, seed=2))


def javac(work: Path, jdk: Path) -> list[str]:
    arguments = jobs.javac(work, jdk)
    put(work, "files", "\n".join(sources(work, jdk, "java.sql.rowset/")))
    return arguments


def jshell() -> dict[str, str]:
    lines = [f"int f{i}(List<String> s) {{ return s.stream().mapToInt(w -> w.length() * {i}).max().orElse(0); }}\n"
             f'System.out.println("f" + f{i}(List.of("a", "bb", "{i}")))\n' for i in range(20)]
    return {"job.jsh": "".join(lines) + "/exit\n"}


def rhino() -> dict[str, str]:
    return {"text": text(100000), "job.js": r"""
        var counts = {}, rows = [];
        readFile('text').split('\n').forEach(function (line) {
            line.replace(/w(\d+)/g, function (m, n) { counts[m] = (counts[m] || 0) + n.length; });
        });
        for (var word in counts) rows.push({word: word, count: counts[word]});
        rows.sort(function (a, b) { return b.count - a.count || (a.word < b.word ? -1 : 1); });
        print(JSON.stringify(rows));"""}


def h2() -> dict[str, str]:
    return {"job.sql": """
        create table author(id int primary key, name varchar) as select x, 'a' || x from system_range(0, 2999);
        create table book(id int primary key, author int, pages int, rating decimal(6, 3))
            as select x, mod(x * 101, 3000), 50 + mod(x * 37, 900), mod(x, 499) / 99.0 from system_range(1, 80000);
        create index on book(pages);
        update book set pages = pages + 1 where rating > 4;
        delete from book where pages < 100;
        select name, max(pages), avg(rating) from author join book on book.author = author.id
            group by name having count(*) > 20 order by 2 desc, 1;"""}


def clojure() -> dict[str, str]:
    return {"text": text(20000), "job.clj": r"""
        (require 'clojure.string)
        (->> (slurp "text") clojure.string/split-lines (map #(re-seq #"w\d+" %)) (group-by first)
             (map (fn [[word lines]] [word (count (into #{} cat lines))])) (sort-by second) (take-last 200) prn)"""}


def jython() -> dict[str, str]:
    return {"text": text(4000), "job.py": """import collections, fractions, heapq, re
counts = collections.defaultdict(int)
for word in re.findall(r'w\\d+', open('text').read()):
    counts[word] += len(word)
print(heapq.nlargest(20, sorted(counts), key=counts.get))
print(sum(fractions.Fraction(1, n) for n in range(1, 1500)).numerator % 1000003)"""}


OTHER_INPUTS: dict[str, Prepare] = {
    "javac": javac,
    "jshell": with_files(jobs.jshell, jshell),
    "rhino": with_files(jobs.rhino, rhino),
    "h2": with_files(jobs.h2, h2),
    "lucene": with_files(jobs.lucene, lambda: {"text": text(200000)}),
    "tomcat": with_files(jobs.tomcat, dict, "-Dseed=2"),
    "sat4j": with_files(jobs.sat4j, dict, "-Dseed=2"),
    "clojure": with_files(jobs.clojure, clojure),
    "jython": with_files(jobs.jython, jython),
}
