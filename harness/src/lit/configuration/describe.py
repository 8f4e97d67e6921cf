"""Has LLVM's lit evaluate a suite's configuration, and writes down what each test is to run.

lit starts as usual, and is stopped once it has found the tests. The arguments are pairs of a key
and a value. The answer is borsh, in the layout that mod.rs reads.
"""

import sys

del sys.path[0]  # The current folder, whose files must not stand in for modules.

import gc
import os
import re
import struct
import types

gc.disable()

given = {}
for key, value in zip(sys.argv[1::2], sys.argv[2::2]):
    given.setdefault(key, []).append(value)
sys.path[:0] = given.get("lit", [])

# These are half of lit's start, and serve only its reports, its workers and its own tests.
unused = {"multiprocessing", "unittest", "xml.sax.saxutils"} - sys.modules.keys()
for name in unused:
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__getattr__ = lambda _: object
try:
    import lit.discovery, lit.formats, lit.main, lit.Test, lit.TestingConfig, lit.TestRunner, lit.util
except ImportError:
    sys.exit("LLVM's lit is not installed: get it with LLVM's tools, or with `pip install lit`")
for name in unused:
    del sys.modules[name]

RUNS, SKIPPED, BROKEN, REFUSED = range(4)
MIN_TESTS_PER_PROCESS = 50


def encode(value):
    if isinstance(value, str):
        value = value.encode(errors="replace")
        return struct.pack("<I", len(value)) + value
    if isinstance(value, int):
        return struct.pack("?" if isinstance(value, bool) else "<I", value)
    items = b"".join(map(encode, value))
    return items if isinstance(value, tuple) else encode(len(value)) + items


def encode_in_parallel(describe, items):
    """The list of what `describe` makes of each item. Each core does a share."""
    count = max(1, min(lit.util.usable_core_count(), len(items) // MIN_TESTS_PER_PROCESS))

    def share(number):
        own = items[number * len(items) // count : (number + 1) * len(items) // count]
        return encode(tuple(map(describe, own)))

    def start(number):
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            os.close(reader)
            try:
                with open(writer, "wb") as pipe:
                    pipe.write(share(number))
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writer)
        return child, reader

    children = [start(number) for number in range(1, count)]
    encoded = encode(len(items)) + share(0)
    for child, reader in children:
        with open(reader, "rb") as pipe:
            encoded += pipe.read()
        if os.waitpid(child, 0)[1] != 0:
            sys.exit("a process that read the tests has failed")
    return encoded


def stand_in(folder, lit_config):
    """The suite of a folder that has configurations only further down, or only local ones."""
    config = lit.TestingConfig.TestingConfig.fromdefaults(lit_config)
    config.suffixes, config.excludes = {".ll"}, {"Inputs"}
    config.test_format = lit.formats.ShTest()
    config.available_features = set(given["default-feature"])
    config.targets = frozenset(given["target"])
    config.environment = dict(os.environ)
    config.environment["PATH"] = os.pathsep.join(given["tools"] + [os.environ.get("PATH", "")])
    local = lit.discovery.chooseConfigFileFromDir(folder, lit_config.local_config_names)
    if local:
        config.load_from_path(local, lit_config)
    return lit.Test.TestSuite(config.name, folder, folder, config)


def commands_of(test, script):
    """Each line with its number, and with all substituted but `%%` and the paths."""
    config = test.config
    own = zip(given.get("substitute", []), given.get("with", []))
    substitutions = [(re.escape(name), text) for name, text in own]
    substitutions += [*config.test_format.extra_substitutions, *config.substitutions]
    # lit refuses `%T`, and would turn its own mark for `%%` into one `%`.
    substitutions += [("%T", "%/T"), ("#_MARKER_#", "%%")]
    lines = lit.TestRunner.applySubstitutions(
        [*config.test_format.preamble_commands, *script],
        substitutions,
        dict.fromkeys(config.available_features, True),
        recursion_limit=config.recursiveExpansionLimit,
    )
    marked = (re.fullmatch(r"(?:%dbg\([^)]*?(\d+)\))?\s*(.*)", it, re.DOTALL) for it in lines)
    return [(int(line[1] or 1), line[2]) for line in marked]


def plan_of(test):
    def without_commands(kind, reason):
        return (kind, reason, [], False, 0)

    config, format = test.config, type(test.config.test_format)
    if config.unsupported:
        return without_commands(SKIPPED, "its configuration sets `config.unsupported`")
    if getattr(format, "execute", None) is not lit.formats.ShTest.execute:
        return without_commands(REFUSED, format.__name__)
    config.available_features = {*config.available_features, *given.get("feature", [])}
    try:
        needs_script = not config.test_format.preamble_commands
        script = lit.TestRunner.parseIntegratedTestScript(test, require_script=needs_script)
        if isinstance(script, lit.Test.Result):
            is_skipped = script.code == lit.Test.UNSUPPORTED
            return without_commands(SKIPPED if is_skipped else BROKEN, script.output)
        commands = commands_of(test, script)
        return (RUNS, "", commands, bool(test.isExpectedToFail()), test.allowed_retries)
    except Exception as error:
        return without_commands(BROKEN, str(error))


def describe(lit_config, inputs):
    path, suites, substitute = inputs[0], {}, None
    for folder in given.get("stand-in", []):
        substitute = stand_in(folder, lit_config)
        suites[folder] = (substitute, ())
    tests = list(lit.discovery.getTests(path, lit_config, suites, {})[1])
    if lit_config.numErrors:
        sys.exit(2)
    suite, path_in_suite = lit.discovery.getTestSuite(path, lit_config, suites)
    root = os.path.normpath(suite.getSourcePath(path_in_suite))

    folder = root if os.path.isdir(root) else os.path.dirname(root)
    environments, environment_of, named = {}, {}, {}
    for test in tests:
        source = os.path.normpath(test.getSourcePath())
        is_inside = source.startswith(folder + os.sep)
        name = source[len(folder) + 1 :] if is_inside else os.path.relpath(source, folder)
        if name in given.get("only", [name]):
            named[name] = (source, test)
    for config in dict.fromkeys(test.config for _, test in named.values()):
        variables = tuple(sorted((name, str(it)) for name, it in config.environment.items()))
        environment_of[config] = environments.setdefault(variables, len(environments))

    def describe_one(name):
        source, test = named[name]
        return (
            name,
            source,
            "" if test.suite is substitute else os.path.dirname(test.getExecPath()),
            environment_of[test.config],
            bool(getattr(test.config.test_format, "execute_external", False)),
            bool(test.config.pipefail),
            plan_of(test),
        )

    variables = [list(environment) for environment in environments]
    # The sources of a suite further down, as in a build folder, may be anywhere.
    below = (it for place, (it, _) in suites.items() if it and place.startswith(path + os.sep))
    sources = {os.path.normpath(it.source_root) for it in below if it is not suite}
    other_roots = [(it, os.path.relpath(it, folder)) for it in sorted(sources)]
    encoded = encode((root, other_roots, lit_config.maxIndividualTestTime, variables))
    encoded += encode_in_parallel(describe_one, sorted(named))
    with open(given["answer"][0], "wb") as answer:
        answer.write(encoded)
    sys.exit(0)


lit.discovery.find_tests_for_inputs = describe
# The runner keeps the time, so a configuration may set a limit where lit could not enforce one.
lit.util.killProcessAndChildrenIsSupported = lambda: (True, "")
sys.argv = ["lit", *("--param=" + it for it in given.get("parameter", [])), given["path"][0]]
lit.main.main()
