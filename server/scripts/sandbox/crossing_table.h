/* The functions of QuickJS that the host may call: result, result once halted, name, parameters and
 * arguments. One that is neither here nor left alone by server/CMakeLists.txt does not link. */
#pragma once

/* clang-format off */
#define VX_CONTEXT_FUNCTIONS(X) \
    X(int, -1, JS_AddModuleExport, (JSContext *js, JSModuleDef *a, const char *b), (js, a, b)) \
    X(const char *, NULL, JS_AtomToCString, (JSContext *js, JSAtom a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_AtomToString, (JSContext *js, JSAtom a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_AtomToValue, (JSContext *js, JSAtom a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_Call, (JSContext *js, JSValue a, JSValue b, int c, JSValue *d), (js, a, b, c, d)) \
    X(JSValue, JS_EXCEPTION, JS_CallConstructor, (JSContext *js, JSValue a, int b, JSValue *c), (js, a, b, c)) \
    X(int, -1, JS_DefinePropertyGetSet, (JSContext *js, JSValue a, JSAtom b, JSValue c, JSValue d, int e), (js, a, b, c, d, e)) \
    X(int, -1, JS_DefinePropertyValue, (JSContext *js, JSValue a, JSAtom b, JSValue c, int d), (js, a, b, c, d)) \
    X(int, -1, JS_DefinePropertyValueStr, (JSContext *js, JSValue a, const char *b, JSValue c, int d), (js, a, b, c, d)) \
    X(int, -1, JS_DefinePropertyValueUint32, (JSContext *js, JSValue a, uint32_t b, JSValue c, int d), (js, a, b, c, d)) \
    X(int, -1, JS_DeleteProperty, (JSContext *js, JSValue a, JSAtom b, int c), (js, a, b, c)) \
    X(JSValue, JS_EXCEPTION, JS_Eval, (JSContext *js, const char *a, size_t b, const char *c, int d), (js, a, b, c, d)) \
    X(JSValue, JS_EXCEPTION, JS_EvalFunction, (JSContext *js, JSValue a), (js, a)) \
    X(uint8_t *, NULL, JS_GetArrayBuffer, (JSContext *js, size_t *a, JSValue b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_GetClassProto, (JSContext *js, JSClassID a), (js, a)) \
    X(JSValue, JS_UNDEFINED, JS_GetException, (JSContext *js), (js)) \
    X(JSValue, JS_EXCEPTION, JS_GetGlobalObject, (JSContext *js), (js)) \
    X(int, -1, JS_GetOwnProperty, (JSContext *js, JSPropertyDescriptor *a, JSValue b, JSAtom c), (js, a, b, c)) \
    X(int, -1, JS_GetOwnPropertyNames, (JSContext *js, JSPropertyEnum **a, uint32_t *b, JSValue c, int d), (js, a, b, c, d)) \
    X(JSValue, JS_EXCEPTION, JS_GetPropertyInternal, (JSContext *js, JSValue a, JSAtom b, JSValue c, int d), (js, a, b, c, d)) \
    X(JSValue, JS_EXCEPTION, JS_GetPropertyStr, (JSContext *js, JSValue a, const char *b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_GetPropertyUint32, (JSContext *js, JSValue a, uint32_t b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_GetPrototype, (JSContext *js, JSValue a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_GetTypedArrayBuffer, (JSContext *js, JSValue a, size_t *b, size_t *c, size_t *d), (js, a, b, c, d)) \
    X(int, true, JS_HasException, (JSContext *js), (js)) \
    X(int, -1, JS_HasProperty, (JSContext *js, JSValue a, JSAtom b), (js, a, b)) \
    X(int, -1, JS_IsArray, (JSContext *js, JSValue a), (js, a)) \
    X(int, -1, JS_IsInstanceOf, (JSContext *js, JSValue a, JSValue b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_JSONStringify, (JSContext *js, JSValue a, JSValue b, JSValue c), (js, a, b, c)) \
    X(JSValue, JS_EXCEPTION, JS_NewArray, (JSContext *js), (js)) \
    X(JSValue, JS_EXCEPTION, JS_NewArrayBufferCopy, (JSContext *js, const uint8_t *a, size_t b), (js, a, b)) \
    X(JSAtom, JS_ATOM_NULL, JS_NewAtom, (JSContext *js, const char *a), (js, a)) \
    X(JSAtom, JS_ATOM_NULL, JS_NewAtomLen, (JSContext *js, const char *a, size_t b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_NewCFunction2, (JSContext *js, JSCFunction *a, const char *b, int c, JSCFunctionEnum d, int e), (js, a, b, c, d, e)) \
    X(JSValue, JS_EXCEPTION, JS_NewCFunctionData, (JSContext *js, JSCFunctionData *a, int b, int c, int d, JSValue *e), (js, a, b, c, d, e)) \
    X(JSModuleDef *, NULL, JS_NewCModule, (JSContext *js, const char *a, JSModuleInitFunc *b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_NewDate, (JSContext *js, double a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_NewObject, (JSContext *js), (js)) \
    X(JSValue, JS_EXCEPTION, JS_NewObjectClass, (JSContext *js, int a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_NewObjectProto, (JSContext *js, JSValue a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_NewObjectProtoClass, (JSContext *js, JSValue a, JSClassID b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_NewPromiseCapability, (JSContext *js, JSValue *a), (js, a)) \
    X(JSValue, JS_EXCEPTION, JS_NewStringLen, (JSContext *js, const char *a, size_t b), (js, a, b)) \
    X(JSValue, JS_EXCEPTION, JS_NewTypedArray, (JSContext *js, int a, JSValue *b, JSTypedArrayEnum c), (js, a, b, c)) \
    X(JSValue, JS_EXCEPTION, JS_ParseJSON, (JSContext *js, const char *a, size_t b, const char *c), (js, a, b, c)) \
    X(JSValue, JS_EXCEPTION, JS_PromiseResult, (JSContext *js, JSValue a), (js, a)) \
    X(int, false, JS_SameValue, (JSContext *js, JSValue a, JSValue b), (js, a, b)) \
    X(int, -1, JS_SetModuleExport, (JSContext *js, JSModuleDef *a, const char *b, JSValue c), (js, a, b, c)) \
    X(JSValue, JS_EXCEPTION, JS_Throw, (JSContext *js, JSValue a), (js, a)) \
    X(const char *, NULL, JS_ToCStringLen2, (JSContext *js, size_t *a, JSValue b, int c), (js, a, b, c)) \
    X(JSValue, JS_EXCEPTION, JS_ToString, (JSContext *js, JSValue a), (js, a)) \
    X(JSAtom, JS_ATOM_NULL, JS_ValueToAtom, (JSContext *js, JSValue a), (js, a)) \
    X(void *, NULL, js_malloc, (JSContext *js, size_t a), (js, a)) \
    X(void *, NULL, js_mallocz, (JSContext *js, size_t a), (js, a)) \
    X(char *, NULL, js_strdup, (JSContext *js, const char *a), (js, a))

#define VX_CONTEXT_PROCEDURES(X) \
    X(__JS_FreeValue, (JSContext *js, JSValue a), (js, a)) \
    X(JS_FreeAtom, (JSContext *js, JSAtom a), (js, a)) \
    X(JS_FreeCString, (JSContext *js, const char *a), (js, a)) \
    X(JS_SetClassProto, (JSContext *js, JSClassID a, JSValue b), (js, a, b)) \
    X(JS_SetConstructor, (JSContext *js, JSValue a, JSValue b), (js, a, b)) \
    X(JS_SetUncatchableError, (JSContext *js, JSValue a, int b), (js, a, b)) \
    X(js_free, (JSContext *js, void *a), (js, a))

/* These cannot fail for a number or a boolean `value`, even once halted. */
#define VX_CONVERSIONS(X) \
    X(JS_ToBool, (JSContext *js, JSValue value), (js, value)) \
    X(JS_ToFloat64, (JSContext *js, double *a, JSValue value), (js, a, value)) \
    X(JS_ToInt64, (JSContext *js, int64_t *a, JSValue value), (js, a, value))

#define VX_RUNTIME_FUNCTIONS(X) \
    X(JS_ExecutePendingJob, (JSRuntime *runtime, JSContext **a), (runtime, a)) \
    X(JS_NewClass, (JSRuntime *runtime, JSClassID a, const JSClassDef *b), (runtime, a, b))

#define VX_THROWERS(X) \
    X(JS_ThrowInternalError) X(JS_ThrowRangeError) X(JS_ThrowReferenceError) X(JS_ThrowTypeError)
/* clang-format on */
