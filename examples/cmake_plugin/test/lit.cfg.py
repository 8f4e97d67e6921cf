import os
import shlex

import lit.formats
from lit.llvm import llvm_config

config.name = "DivToShift"
config.test_format = lit.formats.ShTest(not llvm_config.use_lit_shell)
config.suffixes = [".ll", ".c"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")

config.substitutions.append(("%shlibdir", shlex.quote(config.build_dir)))
config.substitutions.append(("%shlibext", config.plugin_extension))
llvm_config.use_default_substitutions()
llvm_config.add_tool_substitutions(["opt", "clang", "llc"], [config.llvm_tools_dir])
