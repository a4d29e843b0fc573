"""Our API headers: the runtime defines all that they declare, and they agree with NVIDIA's."""

import json
import os
import re
from pathlib import Path

import pytest
from harness import BUILD, ROOT, execute

TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")
HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in (
        "cuda_runtime_api",
        "library_types",
        "cuda",
        "cuda_profiler_api",
        "cudaProfiler",
        "cublasLt",
        "cublasXt",
    )
)
OURS = ["-I", ROOT / "include", "-DCUEMU_NO_PLAIN_C"]
API_NAME = re.compile(
    r"(cu(?!emu)|CU(?!EMU)|dim3$|(u?(char|short|int|long|longlong)|float|double)\d)"
)

needs_toolkit = pytest.mark.skipif(
    not (TOOLKIT / "cuda.h").exists() or "CUDA_VERSION 130" not in (TOOLKIT / "cuda.h").read_text(),
    reason=f"needs the headers of the CUDA Toolkit 13.0 in {TOOLKIT}",
)


def clang(source, *flags):
    config = re.search(r"CUEMU_LLVM_CONFIG:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    folder = Path(execute(config, "--bindir").stdout.strip())
    done = execute(folder / "clang", "-w", "-ferror-limit=0", *flags, source)
    assert done.returncode == 0, "\n".join(re.findall(".*(?:error|undefined).*", done.stderr))
    return done.stdout


def children(node, kind):
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def is_removed(node):
    """Or unsupported: either has a warning."""
    return bool(children(node, "DeprecatedAttr"))


@pytest.fixture(scope="module")
def header(tmp_path_factory):
    path = tmp_path_factory.mktemp("headers") / "all.c"
    path.write_text(HEADERS)
    return path


@pytest.fixture(scope="module")
def tree(header):
    return json.loads(clang(header, *OURS, "-fsyntax-only", "-Xclang", "-ast-dump=json"))


def named(tree, kind):
    return [node for node in children(tree, kind) if API_NAME.match(node.get("name", ""))]


def functions(tree):
    return [node for node in named(tree, "FunctionDecl") if node.get("storageClass") != "static"]


def fields(record, prefix=""):
    """Each (path, type), looking into members of a type without a name."""
    nested = None
    for node in record.get("inner", []):
        if node["kind"] == "RecordDecl":
            nested = node
        if node["kind"] != "FieldDecl" or is_removed(node):
            continue
        name, spelling = node.get("name", ""), node["type"]["qualType"]
        if re.search(r"\((unnamed|anonymous)", spelling):
            yield from fields(nested, f"{prefix}{name}." if name else prefix)
        elif not name.startswith(("reserved", "pad", "__")):
            yield prefix + name, spelling


def records(tree):
    for node in named(tree, "RecordDecl"):
        if node.get("completeDefinition") and not is_removed(node):
            yield f"{node['tagUsed']} {node['name']}", list(fields(node))


def numbers(tree, header):
    """Expressions that must have one value under both sets of headers."""
    for enum in children(tree, "EnumDecl"):
        for node in named(enum, "EnumConstantDecl"):
            if not is_removed(node):
                yield node["name"]
    for name, body in re.findall(r"#define (\w+) (.*)", clang(header, *OURS, "-E", "-dM")):
        if API_NAME.match(name) and re.search(r"\b\d", body):
            yield name
    for record, members in records(tree):
        yield from (f"sizeof({record})", f"_Alignof({record})")
        yield from (f"__builtin_offsetof({record}, {path})" for path, _ in members)


def types(tree):
    """Pairs that must be one type under NVIDIA's headers; the second is as ours spell it."""
    for node in functions(tree):
        if not is_removed(node):
            # C has no __half, and in C++ some of these are overloaded.
            spelling = node["type"]["qualType"].replace("__half_raw", "__half")
            yield f"__typeof__(*static_cast<__typeof__({spelling}) *>({node['name']}))", spelling
    for node in named(tree, "TypedefDecl"):
        if not is_removed(node):
            # clang spells a type without a tag by the name of its typedef.
            yield node["name"], re.sub(r"\w+ (?=cublas\w+_t\b)", "", node["type"]["qualType"])
    for record, members in records(tree):
        yield from ((f"__typeof__((({record} *)0)->{path})", kind) for path, kind in members)


def symbols_used(names, folder, *flags):
    source = folder / "uses.c"
    source.write_text(HEADERS + "".join(f"void *use_{name} = {name};\n" for name in names))
    code = clang(source, *flags, "-S", "-emit-llvm", "-o", "-")
    return dict(re.findall(r"@use_(\w+) = .*@(\w+)", code))


def symbols_defined():
    libraries = (BUILD / "lib/cuemu").glob("libcuemu*.so")
    listing = execute("nm", "-D", "--defined-only", *libraries).stdout
    return set(re.findall(r" T (\w+)", listing))


@pytest.mark.parametrize("flags", [[], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]])
def test_every_declared_function_is_defined(tree, tmp_path, flags):
    used = symbols_used({node["name"] for node in functions(tree)}, tmp_path, *OURS, *flags)
    assert len(used) > 700
    assert set(used.values()) - symbols_defined() == set()


@needs_toolkit
def test_values_and_layouts_equal_the_toolkits(tree, header, tmp_path):
    expressions = list(numbers(tree, header))
    source = tmp_path / "numbers.c"
    body = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
    source.write_text(f"{HEADERS}#include <stdio.h>\nint main(void) {{\n{body}}}\n")

    def values(*flags):
        clang(source, *flags, "-o", tmp_path / "numbers")
        return dict(zip(expressions, execute(tmp_path / "numbers").stdout.split(), strict=True))

    assert len(expressions) > 1500
    assert values(*OURS) == values("-I", TOOLKIT)


@needs_toolkit
def test_signatures_and_types_equal_the_toolkits(tree, tmp_path):
    checks = [f'static_assert(__is_same({a}, {b}), "");\n' for a, b in types(tree)]
    assert len(checks) > 1000
    (tmp_path / "types.cpp").write_text(HEADERS + "".join(checks))
    clang(tmp_path / "types.cpp", "-I", TOOLKIT, "-fsyntax-only")


@needs_toolkit
@pytest.mark.parametrize("flags", [[], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]])
def test_every_function_of_the_toolkit_links(tree, header, tmp_path, flags):
    code = clang(header, "-I", TOOLKIT, "-E")
    theirs = set(re.findall(r"(?:cudaError_t|CUresult) +(cu\w+?)(?:_v\d)? *\(", code))
    used = symbols_used(theirs, tmp_path, "-I", TOOLKIT, *flags)
    assert len(used) > 700
    assert set(used.values()) - symbols_defined() == set()
    declared = {node["name"] for node in functions(tree)}
    assert theirs - declared == set()
