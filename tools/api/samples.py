"""Valid arguments for every public function, and the exceptions that the headers state.

A sample is a number, a C++ expression over the World `w` of tests/c_api/misuse/world.h, or a list
of either for an array. A count follows from the array before it.

A new op needs no entry. Unless it is named below, the op may refuse the samples that the types and
names of its wrapper's parameters give, and must keep all the other rules.
"""

Sample = int | float | str | list[int] | list[str]

MATRIX = "w.Floats({2, 2})"
VECTOR = "w.Floats({2})"
IMAGES = "w.Floats({1, 2, 2, 1})"
FILTER = "w.Floats({1, 1, 1, 1})"
SCALAR = "w.Floats({})"
MASK = "w.Filled(UG_BOOL, {2, 2}, 1)"
ZERO = "w.Filled(UG_INT32, {}, 0)"
ZEROS = "w.Filled(UG_INT32, {2}, 0)"
POINTS = "w.Filled(UG_INT32, {2, 2}, 0)"
ONES = [1, 1, 1, 1]

BY_TYPE: dict[str, Sample] = {
    "UG_Status*": "w.Status()",
    "UG_Context*": "w.Context(Kind::kEager)",
    "UG_Tensor*": MATRIX,
    "UG_Tensor* const*": [MATRIX],
    "UG_Function*": "w.Square()",
    "UG_Results*": "w.Results()",
    "UG_Op*": "w.Op()",
    "UG_OpInfo*": 'UG_FindOpInfo("BiasAdd")',
    "UG_OpDefinition*": "w.Definition()",
    "UG_Inference*": "w.inference",
    "UG_Trace*": "w.Trace()",
    "UG_Tracer*": "&World::kTracer",
    "UG_Buffer*": "w.Buffer()",
    "UG_Node*": "w.Loop()",
    "UG_Session*": "w.Session()",
    "UG_TensorFile*": "w.File()",
    "UG_LoadedModel*": "w.Model()",
    "UG_RunMetadata*": "w.Metadata()",
    "UG_CheckReport*": "w.Report()",
    "UG_Optimizer*": "w.Own(UG_NewAdam(0.1, w.status), UG_DeleteOptimizer)",
    "UG_Cancellation*": "w.Own(UG_NewCancellation(w.status), UG_DeleteCancellation)",
    "UG_ContextOptions*": "w.Own(UG_NewContextOptions(w.status), UG_DeleteContextOptions)",
    "UG_LoopOptions*": "w.Own(UG_NewLoopOptions(w.status), UG_DeleteLoopOptions)",
    "UG_CheckOptions*": "w.Own(UG_NewCheckOptions(w.status), UG_DeleteCheckOptions)",
    "struct DLManagedTensorVersioned*": "w.DLPack()",
    "UG_Model": "World::SquareModel",
    "UG_VariadicModel": "World::EchoModel",
    "UG_ShapeRule": "World::ShapeRule",
    "UG_Poll": "+[](void*, UG_Status*) {}",
    "UG_Kernel": "World::Kernel",
    "UG_GradientRule": "World::GradientRule",
    "void (*)(void*)": "w.Destructor()",
    "UG_DataType": "UG_FLOAT32",
    "UG_Code": "UG_ABORTED",
    "UG_AttrKind": "UG_ATTR_INT",
    "UG_CheckMethod": "UG_CHECK_PROJECTIONS",
    "UG_CheckOutcome": "UG_CHECK_AGREES",
    "UG_Limit": "UG_LIMIT_RANK",
    "char*": '"word"',
    "char* const*": ['"word"'],
    "int32_t*": [0],
    "int64_t*": [2, 2],
    "int32_t": 1,
    "uint32_t": 1,
    "int64_t": 1,
    "size_t": 16,
    "double": 0.5,
}

BY_NAME: dict[str, Sample] = {
    "UG_Context* graph": "w.Context(Kind::kTracing)",
    "UG_Context* tape": "w.Context(Kind::kTape)",
    "void* user": "&w",
    "void* data": "w.elements",
    "void* out": "w.elements",
    "void* key": "w.elements",
    "char* path": '"saved"',
    "char* device": '"/cpu:0"',
    "char* type": '"Neg"',
    "char* implementation_or_null": '"graphdef"',
    "int32_t index": 0,
    "int32_t signature": 0,
    "int32_t input_index": 0,
    "int64_t* axes": [0],
    "int64_t* perm": [1, 0],
    "int64_t* paddings": [0, 1, 1, 0],
    "int32_t num_paddings": 2,
    "char* padding": '"EXPLICIT"',
    "int64_t* explicit_paddings": [0] * 8,
    "char* data_format": '"NHWC"',
    "int64_t* ksize": ONES,
    "int64_t* strides": ONES,
    "int64_t* dilations": ONES,
    "UG_Tensor* filter": FILTER,
    "UG_DataType out_type": "UG_INT64",
    "UG_DataType output_type": "UG_INT64",
    "UG_Tensor* input_handle": "w.List()",
    "UG_Tensor* element_shape": "w.Filled(UG_INT32, {1}, 2)",
    "UG_Tensor* scale": VECTOR,
    "UG_Tensor* offset": VECTOR,
}

_TRACING: dict[str, Sample] = {"ctx": "w.Context(Kind::kTracing)"}
_X, _Y = "w.Parameter()", "w.Result()"
_SLICE: dict[str, Sample] = {
    **{"begin": [0], "end": [2], "strides": [1]},
    **{f"{mask}_mask": 0 for mask in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")},
}
_STATE = ["w.Filled(UG_INT64, {}, 0)", MATRIX, MATRIX]

# The keys are regular expressions for the names of functions, without "UG_".
BY_FUNCTION: dict[str, dict[str, Sample]] = {
    "SetTracingImplementation": {"name": '"eager"'},
    "Call(Variadic)?Taking": {"taken": [0]},
    "SetMemoryLimit": {"bytes": 1 << 30},
    "AddToScope": {"ctx": "w.Context(Kind::kScope)"},
    "ReadScalar": {"tensor": SCALAR},
    "Watch": {"tensor": "w.Source()"},
    "Gradient(Into)?|Linearize": {"targets": ["w.Target()"], "sources": ["w.Source()"]},
    "AddParameter": _TRACING,
    "FinalizeFunction": {**_TRACING, "outputs": [_Y]},
    "Find(Tensor|Node)": {"name": '"x"'},
    "TensorName|NameTensor": {"tensor": _Y},
    "AddGradients": {"ys": [_Y], "xs": [_X]},
    "ExtractFunction": {"feeds": [_X], "fetches": [_Y]},
    "RunSession": {"feed_names": ['"x"'], "fetch_names": ['"y"']},
    "NodeAttrTensor": {"node": "w.Constant()", "name": '"value"'},
    "DescribeSubgraph|NumSubgraphNodes|GetSubgraphNode": {"name": '"body"'},
    "ImportGraph(WithFlags)?": {"data": "World::kGraph.data()", "bytes": "World::kGraph.size()"},
    "ImportGraphFile.*": {"path": "w.GraphPath()"},
    "LoadModel": {"path": "World::SavedModelPath()", "tags": ['"serve"']},
    "FindSignature": {"name_or_null": '"serving_default"'},
    "[GS]etModelWeight": {"name": '"w"'},
    "RunModel|ModelFunction": {"feed_names": ['"x"'], "fetch_names": ['"y"']},
    "LoadNpy.*": {"path": "w.NpyPath()"},
    "LoadRows": {"rows": [1, 0]},
    "OpenTensorFile": {"path": "w.TensorsPath()"},
    "LoadPlugin": {"path": "w.PluginPath()"},
    "RegisterTracer": {"name": "World::UnusedName()"},
    "TraceList.*": {"value": "w.TracedList()"},
    "TraceOp.*": {"op": "w.TracedLoop()", "attribute": '"body"'},
    "GetAttrTensor": {"op": "UG_NodeOp(w.Constant())", "name": '"value"'},
    "SetAttrTensor": {"op": 'w.Own(UG_NewOp("Const", w.status), UG_DeleteOp)', "name": '"value"'},
    "While": {"condition": "w.Never()"},
    "If(Variadic)?": {"condition": "w.Filled(UG_BOOL, {}, 1)"},
    "Scan(Variadic)?": {"body": "w.Sum()", "carries": [VECTOR]},
    "[GS]etAttrBool": {"name": '"flag"'},
    "[GS]etAttrInt": {"name": '"count"'},
    "[GS]etAttrFloat": {"name": '"scale"'},
    "[GS]etAttrString": {"name": '"text"'},
    "[GS]etAttrType": {"name": '"dtype"'},
    "[GS]etAttrIntList": {"name": '"sizes"'},
    "Infer.*": {"input": 0, "output": 0},
    "OpInfoAttrChoice": {"choice": 0},
    "SetMomentum": {"optimizer": "w.Own(UG_NewSgd(0.1, w.status), UG_DeleteOptimizer)"},
    "InitOptimizerState": {"state_size": 3},
    "ApplyGradients": {"learning_rate_or_null": SCALAR, "state": _STATE},
    "Mpi.*": {"reduction": '"sum"', "root": 0},
    # The wrappers.
    "All|Any|Logical.*": {"x": MASK, "y": MASK},
    "AvgPool": {"value": IMAGES, "padding": '"SAME"'},
    "MaxPool|Conv2D|DepthwiseConv2dNative": {"input": IMAGES},
    "Conv2DBackpropInput": {"input_sizes": [1, 2, 2, 1], "out_backprop": IMAGES},
    "BiasAdd": {"bias": VECTOR},
    "Dropout|Stateless.*": {"seed": ZEROS},
    "Einsum": {"equation": '"ij->j"'},
    "EmptyTensorList": {"max_num_elements": ZERO},
    "Fill|PadV2": {"value": SCALAR},
    "FusedBatchNormV3": {"x": "w.Floats({1, 2, 2, 2})", "mean": VECTOR, "variance": VECTOR},
    "Gather.*": {"indices": POINTS},
    "ScatterNd|TensorScatter.*": {"indices": POINTS, "updates": VECTOR},
    "InvertPermutation": {"x": "w.Filled(UG_INT32, {1}, 0)"},
    "OneHot": {"indices": ZEROS, "on_value": SCALAR, "off_value": SCALAR},
    "Range": {"start": SCALAR, "limit": SCALAR, "delta": SCALAR},
    "SelectV2": {"condition": MASK},
    "Slice": {"begin": [0, 0]},
    "SparseSoftmaxCrossEntropyWithLogits": {"labels": ZEROS},
    "SplitV": {"sizes": [2]},
    "Squeeze": {"input": IMAGES},
    "StridedSlice|TensorStridedSliceUpdate": _SLICE,
    "TensorList[GS]etItem": {"index": ZERO, "item": VECTOR},
    "TensorListPushBack": {"tensor": VECTOR},
    "TensorListReserve": {"num_elements": ZERO},
    "TensorListResize": {"size": ZERO},
    "TensorListStack": {"num_elements": 2},
    "Unpack": {"num": 2, "num_outputs": 2},
    "UnsortedSegmentSum": {"segment_ids": ZEROS},
}

# The tables below hold regular expressions for "Function.parameter".

# Pointers that may be NULL, and arrays whose elements may.
NULLABLE = r".*\.(.*or_null|user|destroy)|SetStatus\.message|BiasAdd\.data_format|Trace.*\.values"
NULLABLE_ELEMENTS = (
    r".*\.seeds_or_null|FinalizeFunction\.outputs|ExtractFunction\.fetches"
    r"|ApplyGradients\.gradients|Mpi.*\.inputs|SetResults\.tensors"
)
# Counts and ranks for which -1 means "any".
MAY_BE_UNKNOWN = r"NewOpDefinition\.num_\w+|(AddParameter|InferOutput)\.rank"
# Counts that may be as large as their type allows.
UNBOUNDED = r"SetCheckProjections\.count|OpNumOutputs\.num_inputs"
# Indices that their names do not give away.
INDICES = r"Trace.*\.(op|value)|.*Model.*\.signature"
# Numbers that look like an enum or an index, but may be anything.
ANY_NUMBER = r"SetStatus\.code|SkipCheckOfInput\.input"
# The output arrays whose count is not the nearest one.
COUNTED_BY = {r"ApplyGradients\.new_parameters": "num_parameters"}
# The contexts that do not take every kind.
CONTEXT_NEEDS = {
    r".*\.graph|(AddParameter|FinalizeFunction)\.ctx": "kGraph",
    r".*\.tape": "kTape",
    r"AddToScope\.ctx": "kScope",
    r"With(Cancellation|Deadline|Polling|RunMetadata)\.parent": "kPlainEager",
    r"(NumericalGradient|CheckGradients)\.ctx": "kValues",
}

# The tables below hold regular expressions for functions.

# Their status is what they work on, and is not sticky.
ABOUT_STATUS = r"(Delete|Reset|Set)Status|GetCode|GetMessage|GetErrno"
# What they give on failure, where their type does not tell.
NEUTRAL = {
    r".*Is[A-Z].*|CheckPassed|OpInfoInputAccepts|GetAttrBool|GetAttrInt|GetCode|GetErrno": "0",
    r"BufferData|GetMessage": '""',
    r"CodeName": '"UNKNOWN"',
    r"DataTypeName": '"invalid"',
}
# They are called only while handles are checked.
NEED_HANDLE_CHECKS = r"EnableHandleChecks|NumLiveHandles|DescribeLiveHandles"
# If they succeed, their destructor never runs.
KEEP_USER = r"RegisterTracer"
# Their result is not const, and yet not the caller's.
BORROWED = r"Node(Input|Output|AttrTensor)|GetAttrTensor|ResultsNote"
