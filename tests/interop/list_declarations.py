"""Prints what each installed header declares, as the C++ that test_released.py compiles. Run once a release.

    /usr/bin/python3 list_declarations.py PREFIX/include/opstamp > declarations.txt

It needs Debian's python3-clang. released_probes.hpp defines the macros that it prints.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from clang.cindex import AccessSpecifier, AvailabilityKind, Index, TranslationUnit
from clang.cindex import CursorKind as Kind

RECORDS = (Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.UNION_DECL)
TEMPLATES = (Kind.CLASS_TEMPLATE, Kind.FUNCTION_TEMPLATE, Kind.TYPE_ALIAS_TEMPLATE_DECL)
FLAGS = ["-std=c++20", "-isystem/usr/share/verilator/include", "-isystem/usr/share/verilator/include/vltstd"]


def spell(type_):
    text = type_.get_canonical().spelling.replace("std::basic_string<char>", "std::string")
    return text.replace("std::basic_string_view<char>", "std::string_view")


def has_default(parameter):
    return any(token.spelling == "=" for token in parameter.get_tokens())


def function_probes(function, scope, name):
    owner = function.semantic_parent
    parameters = list(function.get_arguments())
    every = [spell(parameter.type) for parameter in parameters]
    required = [spell(parameter.type) for parameter in parameters if not has_default(parameter)]
    if function.kind == Kind.CONSTRUCTOR:
        if not owner.is_abstract_record():
            for types in dict.fromkeys([tuple(every), tuple(required)]):
                yield f"CONSTRUCTOR({', '.join([scope, *types])})"
        return
    is_method = owner.kind in RECORDS and not function.is_static_method()
    signature = spell(function.type)
    yield f"METHOD({scope}, {name}, {signature})" if is_method else f"FUNCTION({scope}::{name}, {signature})"
    if required != every:
        callee = f"any<{scope}&>().{name}" if is_method else f"{scope}::{name}"
        yield f"CALL({callee}({', '.join(f'any<{type_}>()' for type_ in required)}))"


def record_probes(record, name):
    if not record.is_definition():
        return
    yield f"TYPE({name})"
    members = list(record.get_children())
    public = [member for member in members if member.access_specifier == AccessSpecifier.PUBLIC]
    for member in public:
        if member.kind == Kind.CXX_BASE_SPECIFIER:
            yield f"BASE({name}, {spell(member.type)})"
        else:
            yield from probes(member, name)
    fields = [member.spelling for member in public if member.kind == Kind.FIELD_DECL]
    if len(fields) > 1:
        yield f"ORDER({', '.join(f'offsetof({name}, {field})' for field in fields)})"


def probes(cursor, scope):
    kind, name = cursor.kind, cursor.spelling
    full = f"{scope}::{name}"
    if cursor.availability == AvailabilityKind.NOT_AVAILABLE:
        return
    if kind in RECORDS and name:
        yield from record_probes(cursor, full)
    elif kind == Kind.ENUM_DECL:
        if name:
            yield f"TYPE({full})"
        for value in cursor.get_children():
            if value.kind == Kind.ENUM_CONSTANT_DECL:
                yield f"ENUMERATOR({full if name else scope}::{value.spelling}, {value.enum_value})"
    elif kind in (Kind.TYPE_ALIAS_DECL, Kind.TYPEDEF_DECL):
        yield f"ALIAS({full}, {spell(cursor.underlying_typedef_type)})"
    elif kind in (Kind.FIELD_DECL, Kind.VAR_DECL):
        yield f"VALUE({full}, {spell(cursor.type)})"
    elif kind in (Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.CONVERSION_FUNCTION):
        yield from function_probes(cursor, scope, name)
    elif kind in TEMPLATES and cursor.semantic_parent.kind in RECORDS:
        if name != cursor.semantic_parent.spelling:
            yield f"MEMBER_TEMPLATE({scope}, {name})"


def walk(parent, scope, lines):
    """Gathers by file. A NAME line stands for one name at namespace scope."""
    for cursor in parent.get_children():
        found = lines.get(str(cursor.location.file))
        if found is None:
            continue
        if cursor.kind == Kind.NAMESPACE:
            walk(cursor, f"{scope}::{cursor.spelling}", lines)
        elif cursor.kind == Kind.UNEXPOSED_DECL and not cursor.spelling:  # extern "C"
            walk(cursor, scope, lines)
        elif cursor.kind == Kind.MACRO_DEFINITION:
            found.append(f"MACRO({cursor.spelling})")
        elif cursor.kind.is_declaration() and cursor.semantic_parent.kind not in (*RECORDS, *TEMPLATES):
            if cursor.spelling and not scope.startswith(("::std", "::fmt")):
                found.append(f"NAME({scope}::{cursor.spelling})")
                found.extend(probes(cursor, scope))
            elif cursor.kind == Kind.ENUM_DECL:
                found.extend(probes(cursor, scope))


def main(root):
    headers = sorted(path for path in root.rglob("*") if path.is_file())
    text = "".join(f'#include "{header}"\n' for header in headers)
    options = TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    unit = Index.create().parse("all.cpp", [*FLAGS, f"-I{root}"], [("all.cpp", text)], options)
    if errors := [str(note) for note in unit.diagnostics if note.severity >= note.Error]:
        sys.exit("\n".join(errors))
    lines = {str(header): [] for header in headers}
    walk(unit.cursor, "", lines)
    includes = defaultdict(list)
    for header in headers:
        for name in re.findall(r'^#include [<"](.*)[">]', header.read_text(), re.MULTILINE):
            includes[header] += [path for path in (root / name, header.parent / name) if path.is_file()][:1]
    for header in headers:
        print("#", *(path.relative_to(root) for path in [header, *includes[header]]))
        for line in dict.fromkeys(lines[str(header)]):
            # The probes are compiled inside the namespace.
            print(line if line.startswith("NAME") else re.sub(r"(::)?\bopstamp::", "", line))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
