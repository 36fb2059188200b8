"""What neither the compiler nor the linker checks of the C++ sources."""

import re
from collections import defaultdict

from harness import ROOT


def test_no_two_types_have_one_name():
    """The linker would keep the inline members of either, and use them for both."""
    files_of = defaultdict(set)
    for file in [*ROOT.glob("src/**/*.[ch]*"), *ROOT.glob("tests/*/*.cc"), *ROOT.glob("tests/*/*.h")]:
        scopes = []
        for line in file.read_text().splitlines():
            if opened := re.fullmatch(r"namespace ([\w:]*) ?\{", line):
                scopes.append(opened[1] or str(file))
            elif line.startswith("}  // namespace") and scopes:
                scopes.pop()
            elif defined := re.match(r"(?:class|struct|union|enum class) (\w+)(?: final)? [:{]", line):
                files_of["::".join([*scopes, defined[1]])].add(file)
    assert len(files_of) > 100
    assert {name: files for name, files in files_of.items() if len(files) > 1} == {}
