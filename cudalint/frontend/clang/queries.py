"""Questions to ask of cursors and types: libclang's own functions, under shorter names."""

from collections.abc import Callable
from ctypes import c_int, c_longlong

from cudalint.frontend.clang.libclang import ClangType, Cursor, Location, String, bind

location: Callable[[Cursor], Location] = bind("getCursorLocation", Location, Cursor)
type_of: Callable[[Cursor], ClangType] = bind("getCursorType", ClangType, Cursor)
result_type: Callable[[Cursor], ClangType] = bind("getCursorResultType", ClangType, Cursor)
referenced: Callable[[Cursor], Cursor] = bind("getCursorReferenced", Cursor, Cursor)
definition: Callable[[Cursor], Cursor] = bind("getCursorDefinition", Cursor, Cursor)
first_declaration: Callable[[Cursor], Cursor] = bind("getCanonicalCursor", Cursor, Cursor)
parent: Callable[[Cursor], Cursor] = bind("getCursorSemanticParent", Cursor, Cursor)
template_of: Callable[[Cursor], Cursor] = bind("getSpecializedCursorTemplate", Cursor, Cursor)
initializer: Callable[[Cursor], Cursor] = bind("Cursor_getVarDeclInitializer", Cursor, Cursor)
mangled_name: Callable[[Cursor], String] = bind("Cursor_getMangling", String, Cursor)
usr: Callable[[Cursor], String] = bind("getCursorUSR", String, Cursor)
linkage: Callable[[Cursor], int] = bind("getCursorLinkage", c_int, Cursor)
is_definition: Callable[[Cursor], int] = bind("isCursorDefinition", c_int, Cursor)
is_invalid: Callable[[Cursor], int] = bind("isInvalidDeclaration", c_int, Cursor)
is_anonymous_record: Callable[[Cursor], int] = bind("Cursor_isAnonymousRecordDecl", c_int, Cursor)
is_bit_field: Callable[[Cursor], int] = bind("Cursor_isBitField", c_int, Cursor)
is_dynamic_call: Callable[[Cursor], int] = bind("Cursor_isDynamicCall", c_int, Cursor)
is_static_method: Callable[[Cursor], int] = bind("CXXMethod_isStatic", c_int, Cursor)
is_const_method: Callable[[Cursor], int] = bind("CXXMethod_isConst", c_int, Cursor)
is_virtual_method: Callable[[Cursor], int] = bind("CXXMethod_isVirtual", c_int, Cursor)
is_copy_constructor: Callable[[Cursor], int] = bind(
    "CXXConstructor_isCopyConstructor", c_int, Cursor
)
is_copy_assignment: Callable[[Cursor], int] = bind(
    "CXXMethod_isCopyAssignmentOperator", c_int, Cursor
)
is_defaulted: Callable[[Cursor], int] = bind("CXXMethod_isDefaulted", c_int, Cursor)
access: Callable[[Cursor], int] = bind("getCXXAccessSpecifier", c_int, Cursor)
templated_kind: Callable[[Cursor], int] = bind("getTemplateCursorKind", c_int, Cursor)
is_virtual_base: Callable[[Cursor], int] = bind("isVirtualBase", c_int, Cursor)
has_global_storage: Callable[[Cursor], int] = bind("Cursor_hasVarDeclGlobalStorage", c_int, Cursor)
has_external_storage: Callable[[Cursor], int] = bind(
    "Cursor_hasVarDeclExternalStorage", c_int, Cursor
)
field_offset_bits: Callable[[Cursor], int] = bind("Cursor_getOffsetOfField", c_longlong, Cursor)
binary_operator: Callable[[Cursor], int] = bind("getCursorBinaryOperatorKind", c_int, Cursor)
unary_operator: Callable[[Cursor], int] = bind("getCursorUnaryOperatorKind", c_int, Cursor)
overload_count: Callable[[Cursor], int] = bind("getNumOverloadedDecls", c_int, Cursor)
overload: Callable[[Cursor, int], Cursor] = bind("getOverloadedDecl", Cursor, Cursor, c_int)
enum_integer_type: Callable[[Cursor], ClangType] = bind("getEnumDeclIntegerType", ClangType, Cursor)
aliased_type: Callable[[Cursor], ClangType] = bind(
    "getTypedefDeclUnderlyingType", ClangType, Cursor
)
canonical: Callable[[ClangType], ClangType] = bind("getCanonicalType", ClangType, ClangType)
pointee: Callable[[ClangType], ClangType] = bind("getPointeeType", ClangType, ClangType)
element_type: Callable[[ClangType], ClangType] = bind("getArrayElementType", ClangType, ClangType)
named_type: Callable[[ClangType], ClangType] = bind("Type_getNamedType", ClangType, ClangType)
array_size: Callable[[ClangType], int] = bind("getArraySize", c_longlong, ClangType)
size_of: Callable[[ClangType], int] = bind("Type_getSizeOf", c_longlong, ClangType)
align_of: Callable[[ClangType], int] = bind("Type_getAlignOf", c_longlong, ClangType)
is_const: Callable[[ClangType], int] = bind("isConstQualifiedType", c_int, ClangType)
is_volatile: Callable[[ClangType], int] = bind("isVolatileQualifiedType", c_int, ClangType)
declaration_of: Callable[[ClangType], Cursor] = bind("getTypeDeclaration", Cursor, ClangType)
template_argument: Callable[[ClangType, int], ClangType] = bind(
    "Type_getTemplateArgumentAsType", ClangType, ClangType, c_int
)
instance_argument_count: Callable[[Cursor], int] = bind(
    "Cursor_getNumTemplateArguments", c_int, Cursor
)
instance_argument_kind: Callable[[Cursor, int], int] = bind(
    "Cursor_getTemplateArgumentKind", c_int, Cursor, c_int
)
instance_argument_type: Callable[[Cursor, int], ClangType] = bind(
    "Cursor_getTemplateArgumentType", ClangType, Cursor, c_int
)
instance_argument_value: Callable[[Cursor, int], int] = bind(
    "Cursor_getTemplateArgumentValue", c_longlong, Cursor, c_int
)
in_system_header: Callable[[Location], int] = bind("Location_isInSystemHeader", c_int, Location)
