"""What differs between the languages whose lines can be broken."""

from pathlib import PurePosixPath
from typing import NamedTuple


class Grammar(NamedTuple):
    name: str  # ast-grep's
    blocks: frozenset[str]  # kinds of node whose children are statements
    functions: frozenset[str]
    classes: frozenset[str]
    inert: frozenset[str]  # comments, imports and types
    true: str
    false: str
    nothing: str
    negation: str
    # In these, {} is the code as it was. A compiler may refuse a name that is no longer used.
    dropped: str
    never: str
    always: str
    raising: str
    returning: str  # {value} is returned in its place


def _kinds(text: str) -> frozenset[str]:
    return frozenset(text.split())


PYTHON = Grammar(
    "python",
    blocks=_kinds("module block"),
    functions=_kinds("function_definition lambda"),
    classes=_kinds("class_definition"),
    inert=_kinds(
        """comment import_statement import_from_statement future_import_statement type
        type_alias_statement type_parameter line_continuation string_end pass_statement
        global_statement nonlocal_statement assert_statement"""
    ),
    true="True",
    false="False",
    nothing="None",
    negation="not ({})",
    dropped="pass",
    never="False",
    always="True",
    raising="raise RuntimeError",
    returning="return {value}",
)
JAVASCRIPT = Grammar(
    "javascript",
    blocks=_kinds("program statement_block class_body"),
    functions=_kinds(
        """function_declaration function_expression arrow_function method_definition
        generator_function generator_function_declaration"""
    ),
    classes=_kinds("class_declaration abstract_class_declaration class"),
    inert=_kinds(
        """comment hash_bang_line import_statement export_clause type_annotation type_arguments
        type_parameters type_alias_declaration interface_declaration ambient_declaration
        function_signature method_signature abstract_method_signature index_signature
        implements_clause accessibility_modifier override_modifier type_predicate_annotation
        asserts_annotation empty_statement readonly"""
    ),
    true="true",
    false="false",
    nothing="undefined",
    negation="!({})",
    dropped=";{{}}",
    never="false",
    always="true",
    raising="if (true) throw new Error()",
    returning="return {value};",
)
GO = Grammar(
    "go",
    blocks=_kinds("source_file block statement_list"),
    functions=_kinds("function_declaration method_declaration func_literal"),
    classes=frozenset(),
    inert=_kinds(
        """comment package_clause import_declaration type_declaration type_parameter_list
        type_arguments empty_statement"""
    ),
    true="true",
    false="false",
    nothing="nil",
    negation="!({})",
    dropped="if false {{ {} }}",
    never="false && ({})",
    always="true || ({})",
    raising='if true { panic("") }',
    returning="if true {{ return {value} }}; {}",
)
RUST = Grammar(
    "rust",
    blocks=_kinds("source_file block declaration_list"),
    functions=_kinds("function_item closure_expression"),
    classes=_kinds("impl_item trait_item mod_item"),
    inert=_kinds(
        """line_comment block_comment use_declaration extern_crate_declaration attribute_item
        inner_attribute_item struct_item enum_item union_item type_item associated_type
        function_signature_item type_parameters type_arguments where_clause visibility_modifier
        lifetime empty_statement"""
    ),
    true="true",
    false="false",
    nothing="Default::default()",
    negation="!({})",
    dropped="if false {{ {} }}",
    never="false && ({})",
    always="true || ({})",
    raising="if true { panic!() }",
    returning="{{ if true {{ return {value}; }} {} }}",
)

_BY_SUFFIX = {
    ".py": PYTHON,
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), JAVASCRIPT._replace(name="typescript")),
    ".tsx": JAVASCRIPT._replace(name="tsx"),
    ".go": GO,
    ".rs": RUST,
}


def grammar_of(path: str) -> Grammar | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix.lower())
