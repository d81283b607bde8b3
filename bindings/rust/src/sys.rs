//! The C API. Its headers document it.

// Generated from the public headers by `make generate`. Do not edit.

#![allow(missing_docs, non_camel_case_types, non_snake_case)]

use std::ffi::{c_char, c_void};
use std::marker::{PhantomData, PhantomPinned};

pub type UG_Code = i32;
pub const UG_OK: i32 = 0;
pub const UG_CANCELLED: i32 = 1;
pub const UG_UNKNOWN: i32 = 2;
pub const UG_INVALID_ARGUMENT: i32 = 3;
pub const UG_DEADLINE_EXCEEDED: i32 = 4;
pub const UG_NOT_FOUND: i32 = 5;
pub const UG_ALREADY_EXISTS: i32 = 6;
pub const UG_PERMISSION_DENIED: i32 = 7;
pub const UG_RESOURCE_EXHAUSTED: i32 = 8;
pub const UG_FAILED_PRECONDITION: i32 = 9;
pub const UG_ABORTED: i32 = 10;
pub const UG_OUT_OF_RANGE: i32 = 11;
pub const UG_UNIMPLEMENTED: i32 = 12;
pub const UG_INTERNAL: i32 = 13;
pub const UG_UNAVAILABLE: i32 = 14;
pub const UG_DATA_LOSS: i32 = 15;
pub const UG_UNAUTHENTICATED: i32 = 16;
pub type UG_DataType = i32;
pub const UG_FLOAT32: i32 = 1;
pub const UG_FLOAT64: i32 = 2;
pub const UG_INT32: i32 = 3;
pub const UG_UINT8: i32 = 4;
pub const UG_INT16: i32 = 5;
pub const UG_INT8: i32 = 6;
pub const UG_COMPLEX64: i32 = 8;
pub const UG_INT64: i32 = 9;
pub const UG_BOOL: i32 = 10;
pub const UG_BFLOAT16: i32 = 14;
pub const UG_UINT16: i32 = 17;
pub const UG_COMPLEX128: i32 = 18;
pub const UG_FLOAT16: i32 = 19;
pub const UG_VARIANT: i32 = 21;
pub const UG_UINT32: i32 = 22;
pub const UG_UINT64: i32 = 23;
pub const UG_LOAD_AS_STORED: i32 = 1;
unsafe extern "C" { pub fn UG_NewContextOptions(r#status: *mut UG_Status) -> *mut UG_ContextOptions; }
unsafe extern "C" { pub fn UG_DeleteContextOptions(r#options: *mut UG_ContextOptions); }
unsafe extern "C" { pub fn UG_SetThreadCount(r#options: *mut UG_ContextOptions, r#count: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetDeviceCount(r#options: *mut UG_ContextOptions, r#count: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetCheckNumerics(r#options: *mut UG_ContextOptions, r#enabled: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetOptimization(r#options: *mut UG_ContextOptions, r#enabled: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_NewEagerContext(r#or_null: *const UG_ContextOptions, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_NewScope(r#parent: *mut UG_Context, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_NewUnscoped(r#parent: *mut UG_Context, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_WithDevice(r#parent: *mut UG_Context, r#device: *const c_char, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_WithNameScope(r#parent: *mut UG_Context, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_NewCancellation(r#status: *mut UG_Status) -> *mut UG_Cancellation; }
unsafe extern "C" { pub fn UG_Cancel(r#cancellation: *mut UG_Cancellation); }
unsafe extern "C" { pub fn UG_DeleteCancellation(r#cancellation: *mut UG_Cancellation); }
unsafe extern "C" { pub fn UG_WithCancellation(r#parent: *mut UG_Context, r#cancellation: *mut UG_Cancellation, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_WithDeadline(r#parent: *mut UG_Context, r#seconds: f64, r#status: *mut UG_Status) -> *mut UG_Context; }
pub type UG_Poll = Option<unsafe extern "C" fn(r#user: *mut c_void, r#status: *mut UG_Status)>;
unsafe extern "C" { pub fn UG_WithPolling(r#parent: *mut UG_Context, r#seconds: f64, r#poll: UG_Poll, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_IsTracing(r#ctx: *const UG_Context) -> i32; }
unsafe extern "C" { pub fn UG_DeleteContext(r#ctx: *mut UG_Context); }
unsafe extern "C" { pub fn UG_NewLoopOptions(r#status: *mut UG_Status) -> *mut UG_LoopOptions; }
unsafe extern "C" { pub fn UG_DeleteLoopOptions(r#options: *mut UG_LoopOptions); }
unsafe extern "C" { pub fn UG_SetMaxTrips(r#options: *mut UG_LoopOptions, r#count: i64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetCheckpointInterval(r#options: *mut UG_LoopOptions, r#trips: i64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_While(r#ctx: *mut UG_Context, r#condition: *mut UG_Function, r#body: *mut UG_Function, r#variables: *const *mut UG_Tensor, r#num_variables: i32, r#outputs: *mut *mut UG_Tensor, r#options_or_null: *const UG_LoopOptions, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_If(r#ctx: *mut UG_Context, r#condition: *mut UG_Tensor, r#then_branch: *mut UG_Function, r#else_branch: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Scan(r#ctx: *mut UG_Context, r#body: *mut UG_Function, r#carries: *const *mut UG_Tensor, r#num_carries: i32, r#sequences: *const *mut UG_Tensor, r#num_sequences: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#options_or_null: *const UG_LoopOptions, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SaveBuffer(r#path: *const c_char, r#buffer: *const UG_Buffer, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SaveNpy(r#path: *const c_char, r#tensor: *const UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_LoadNpy(r#ctx: *mut UG_Context, r#path: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LoadNpyWithFlags(r#ctx: *mut UG_Context, r#path: *const c_char, r#flags: u32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SaveTensors(r#path: *const c_char, r#names: *const *const c_char, r#tensors: *const *mut UG_Tensor, r#num_tensors: i32, r#keys: *const *const c_char, r#values: *const *const c_char, r#num_keys: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_OpenTensorFile(r#path: *const c_char, r#status: *mut UG_Status) -> *mut UG_TensorFile; }
unsafe extern "C" { pub fn UG_DeleteTensorFile(r#file: *mut UG_TensorFile); }
unsafe extern "C" { pub fn UG_LoadTensor(r#ctx: *mut UG_Context, r#file: *const UG_TensorFile, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LoadTensorWithFlags(r#ctx: *mut UG_Context, r#file: *const UG_TensorFile, r#name: *const c_char, r#flags: u32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LoadRows(r#ctx: *mut UG_Context, r#file: *const UG_TensorFile, r#name: *const c_char, r#rows: *const i64, r#num_rows: i32, r#flags: u32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LoadTensorSpec(r#ctx: *mut UG_Context, r#file: *const UG_TensorFile, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorFileNumTensors(r#file: *const UG_TensorFile) -> i32; }
unsafe extern "C" { pub fn UG_TensorFileTensorName(r#file: *const UG_TensorFile, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_TensorFileNumKeys(r#file: *const UG_TensorFile) -> i32; }
unsafe extern "C" { pub fn UG_TensorFileKey(r#file: *const UG_TensorFile, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_TensorFileValue(r#file: *const UG_TensorFile, r#key: *const c_char) -> *const c_char; }
unsafe extern "C" { pub fn UG_SetTracingImplementation(r#name: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_GetTracingImplementation() -> *const c_char; }
pub type UG_Model = Option<unsafe extern "C" fn(r#ctx: *mut UG_Context, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#user: *mut c_void, r#status: *mut UG_Status)>;
unsafe extern "C" { pub fn UG_NewFunction(r#name: *const c_char, r#model: UG_Model, r#num_outputs: i32, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewFunctionWithImplementation(r#name: *const c_char, r#implementation_or_null: *const c_char, r#model: UG_Model, r#num_outputs: i32, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_Call(r#ctx: *mut UG_Context, r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_CallTaking(r#ctx: *mut UG_Context, r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#taken: *const i32, r#num_taken: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DescribePlan(r#ctx: *mut UG_Context, r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_FunctionName(r#function: *const UG_Function) -> *const c_char; }
unsafe extern "C" { pub fn UG_FunctionNumOutputs(r#function: *const UG_Function) -> i32; }
unsafe extern "C" { pub fn UG_RetainFunction(r#function: *mut UG_Function) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_DeleteFunction(r#function: *mut UG_Function); }
unsafe extern "C" { pub fn UG_NewTracingContext(r#function_name: *const c_char, r#implementation_or_null: *const c_char, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_AddParameter(r#ctx: *mut UG_Context, r#name_or_null: *const c_char, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_FinalizeFunction(r#ctx: *mut UG_Context, r#outputs: *const *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_FindTensor(r#graph: *mut UG_Context, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorName(r#graph: *const UG_Context, r#tensor: *const UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_NameTensor(r#graph: *mut UG_Context, r#tensor: *mut UG_Tensor, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_AddGradients(r#graph: *mut UG_Context, r#ys: *const *mut UG_Tensor, r#seeds_or_null: *const *mut UG_Tensor, r#num_ys: i32, r#xs: *const *mut UG_Tensor, r#num_xs: i32, r#gradients: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ExtractFunction(r#graph: *mut UG_Context, r#feeds: *const *mut UG_Tensor, r#num_feeds: i32, r#fetches: *const *mut UG_Tensor, r#num_fetches: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_DescribeGraph(r#graph: *const UG_Context, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_NumNodes(r#graph: *const UG_Context, r#status: *mut UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_GetNode(r#graph: *const UG_Context, r#index: i32, r#status: *mut UG_Status) -> *mut UG_Node; }
unsafe extern "C" { pub fn UG_FindNode(r#graph: *const UG_Context, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Node; }
unsafe extern "C" { pub fn UG_DeleteNode(r#node: *mut UG_Node); }
unsafe extern "C" { pub fn UG_NodeName(r#node: *const UG_Node) -> *const c_char; }
unsafe extern "C" { pub fn UG_NodeOpType(r#node: *const UG_Node) -> *const c_char; }
unsafe extern "C" { pub fn UG_NodeOp(r#node: *const UG_Node) -> *const UG_Op; }
unsafe extern "C" { pub fn UG_NodeDevice(r#node: *const UG_Node) -> *const c_char; }
unsafe extern "C" { pub fn UG_NodeNumInputs(r#node: *const UG_Node) -> i32; }
unsafe extern "C" { pub fn UG_NodeInput(r#node: *const UG_Node, r#index: i32) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NodeNumOutputs(r#node: *const UG_Node) -> i32; }
unsafe extern "C" { pub fn UG_NodeOutput(r#node: *const UG_Node, r#index: i32) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NodeAttrTensor(r#node: *const UG_Node, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NodeNumSubgraphs(r#node: *const UG_Node) -> i32; }
unsafe extern "C" { pub fn UG_NodeSubgraphName(r#node: *const UG_Node, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_NumSubgraphNodes(r#node: *const UG_Node, r#name: *const c_char, r#status: *mut UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_GetSubgraphNode(r#node: *const UG_Node, r#name: *const c_char, r#index: i32, r#status: *mut UG_Status) -> *mut UG_Node; }
unsafe extern "C" { pub fn UG_DescribeSubgraph(r#node: *const UG_Node, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Buffer; }
pub const UG_EXPORT_TEXT: i32 = 1;
unsafe extern "C" { pub fn UG_ExportFunction(r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#flags: u32, r#notes_or_null: *mut *mut UG_Buffer, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_ExportGraph(r#graph: *const UG_Context, r#flags: u32, r#notes_or_null: *mut *mut UG_Buffer, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_ImportGraph(r#data: *const c_void, r#bytes: usize, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_ImportGraphFile(r#path: *const c_char, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_ImportGraphWithFlags(r#data: *const c_void, r#bytes: usize, r#flags: u32, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_ImportGraphFileWithFlags(r#path: *const c_char, r#flags: u32, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_ListUnsupported(r#graph: *const UG_Context, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_ListWeights(r#graph: *const UG_Context, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_EnableHandleChecks(r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_TakeHandleError(r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_NumLiveHandles() -> i64; }
unsafe extern "C" { pub fn UG_DescribeLiveHandles(r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_InitUniform(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#low: f64, r#high: f64, r#seed: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_InitNormal(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#mean: f64, r#stddev: f64, r#seed: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_InitGlorotUniform(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#seed: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_InitGlorotNormal(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#seed: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_InitHeUniform(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#seed: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_InitHeNormal(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#seed: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
pub type UG_Limit = i32;
pub const UG_LIMIT_RANK: i32 = 1;
pub const UG_LIMIT_ELEMENTS: i32 = 2;
pub const UG_LIMIT_MEMORY: i32 = 3;
pub const UG_LIMIT_GRAPH_NODES: i32 = 4;
pub const UG_LIMIT_GRAPH_BYTES: i32 = 5;
pub const UG_LIMIT_HEADER_BYTES: i32 = 6;
pub const UG_LIMIT_PIPE_BYTES: i32 = 7;
pub const UG_LIMIT_NESTING: i32 = 8;
pub const UG_LIMIT_CALL_DEPTH: i32 = 9;
pub const UG_LIMIT_CONTEXT_DEPTH: i32 = 10;
pub const UG_LIMIT_THREADS: i32 = 11;
pub const UG_LIMIT_DEVICES: i32 = 12;
pub const UG_LIMIT_OUTPUTS: i32 = 13;
pub const UG_LIMIT_LIST_LENGTH: i32 = 14;
unsafe extern "C" { pub fn UG_GetLimit(r#limit: UG_Limit) -> i64; }
unsafe extern "C" { pub fn UG_SetMemoryLimit(r#bytes: usize, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_MemoryInUse() -> usize; }
unsafe extern "C" { pub fn UG_FailAllocations(r#skip: i64, r#count: i64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_NumFailedAllocations() -> i64; }
unsafe extern "C" { pub fn UG_NewRunMetadata(r#status: *mut UG_Status) -> *mut UG_RunMetadata; }
unsafe extern "C" { pub fn UG_DeleteRunMetadata(r#metadata: *mut UG_RunMetadata); }
unsafe extern "C" { pub fn UG_WithRunMetadata(r#parent: *mut UG_Context, r#metadata: *mut UG_RunMetadata, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_MetadataNumPartitions(r#metadata: *const UG_RunMetadata) -> i32; }
unsafe extern "C" { pub fn UG_MetadataPartitionDevice(r#metadata: *const UG_RunMetadata, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_MetadataPartitionNumNodes(r#metadata: *const UG_RunMetadata, r#index: i32) -> i32; }
unsafe extern "C" { pub fn UG_DescribePartition(r#metadata: *const UG_RunMetadata, r#index: i32, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_MetadataNumNodes(r#metadata: *const UG_RunMetadata) -> i32; }
unsafe extern "C" { pub fn UG_MetadataNodeName(r#metadata: *const UG_RunMetadata, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_MetadataNodeOpType(r#metadata: *const UG_RunMetadata, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_MetadataNodeDevice(r#metadata: *const UG_RunMetadata, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_MetadataNodeExecutions(r#metadata: *const UG_RunMetadata, r#index: i32) -> i64; }
unsafe extern "C" { pub fn UG_MetadataNodeSeconds(r#metadata: *const UG_RunMetadata, r#index: i32) -> f64; }
unsafe extern "C" { pub fn UG_MetadataChromeTrace(r#metadata: *const UG_RunMetadata, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_LoadModel(r#path: *const c_char, r#tags: *const *const c_char, r#num_tags: i32, r#status: *mut UG_Status) -> *mut UG_LoadedModel; }
unsafe extern "C" { pub fn UG_DeleteLoadedModel(r#model: *mut UG_LoadedModel); }
unsafe extern "C" { pub fn UG_ModelFormat(r#model: *const UG_LoadedModel) -> *const c_char; }
unsafe extern "C" { pub fn UG_ModelNumSignatures(r#model: *const UG_LoadedModel) -> i32; }
unsafe extern "C" { pub fn UG_ModelSignatureName(r#model: *const UG_LoadedModel, r#signature: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_FindSignature(r#model: *const UG_LoadedModel, r#name_or_null: *const c_char, r#status: *mut UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_ModelNumInputs(r#model: *const UG_LoadedModel, r#signature: i32) -> i32; }
unsafe extern "C" { pub fn UG_ModelInputName(r#model: *const UG_LoadedModel, r#signature: i32, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_ModelInputTensorName(r#model: *const UG_LoadedModel, r#signature: i32, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_ModelInputSpec(r#model: *const UG_LoadedModel, r#signature: i32, r#index: i32) -> *const UG_Tensor; }
unsafe extern "C" { pub fn UG_ModelNumOutputs(r#model: *const UG_LoadedModel, r#signature: i32) -> i32; }
unsafe extern "C" { pub fn UG_ModelOutputName(r#model: *const UG_LoadedModel, r#signature: i32, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_ModelOutputTensorName(r#model: *const UG_LoadedModel, r#signature: i32, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_ModelOutputSpec(r#model: *const UG_LoadedModel, r#signature: i32, r#index: i32) -> *const UG_Tensor; }
unsafe extern "C" { pub fn UG_ModelNumWeights(r#model: *const UG_LoadedModel) -> i32; }
unsafe extern "C" { pub fn UG_ModelWeightName(r#model: *const UG_LoadedModel, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_ModelWeightIsTrainable(r#model: *const UG_LoadedModel, r#index: i32) -> i32; }
unsafe extern "C" { pub fn UG_GetModelWeight(r#ctx: *mut UG_Context, r#model: *const UG_LoadedModel, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SetModelWeight(r#model: *mut UG_LoadedModel, r#name: *const c_char, r#value: *const UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_RunModel(r#ctx: *mut UG_Context, r#model: *mut UG_LoadedModel, r#signature: i32, r#feed_names: *const *const c_char, r#feeds: *const *mut UG_Tensor, r#num_feeds: i32, r#fetch_names: *const *const c_char, r#outputs: *mut *mut UG_Tensor, r#num_fetches: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ModelFunction(r#model: *const UG_LoadedModel, r#signature: i32, r#feed_names: *const *const c_char, r#num_feeds: i32, r#fetch_names: *const *const c_char, r#num_fetches: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_ModelGraph(r#model: *const UG_LoadedModel, r#signature: i32, r#names: *const *const c_char, r#num_names: i32, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_SaveModel(r#model: *const UG_LoadedModel, r#path: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ExportOnnx(r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_NewOp(r#type: *const c_char, r#status: *mut UG_Status) -> *mut UG_Op; }
unsafe extern "C" { pub fn UG_DeleteOp(r#op: *mut UG_Op); }
unsafe extern "C" { pub fn UG_SetAttrBool(r#op: *mut UG_Op, r#name: *const c_char, r#value: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAttrInt(r#op: *mut UG_Op, r#name: *const c_char, r#value: i64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAttrFloat(r#op: *mut UG_Op, r#name: *const c_char, r#value: f64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAttrString(r#op: *mut UG_Op, r#name: *const c_char, r#value: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAttrType(r#op: *mut UG_Op, r#name: *const c_char, r#value: UG_DataType, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAttrIntList(r#op: *mut UG_Op, r#name: *const c_char, r#values: *const i64, r#count: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAttrTensor(r#op: *mut UG_Op, r#name: *const c_char, r#value: *const UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_GetAttrBool(r#op: *const UG_Op, r#name: *const c_char, r#status: *mut UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_GetAttrInt(r#op: *const UG_Op, r#name: *const c_char, r#status: *mut UG_Status) -> i64; }
unsafe extern "C" { pub fn UG_GetAttrFloat(r#op: *const UG_Op, r#name: *const c_char, r#status: *mut UG_Status) -> f64; }
unsafe extern "C" { pub fn UG_GetAttrString(r#op: *const UG_Op, r#name: *const c_char, r#status: *mut UG_Status) -> *const c_char; }
unsafe extern "C" { pub fn UG_GetAttrType(r#op: *const UG_Op, r#name: *const c_char, r#status: *mut UG_Status) -> UG_DataType; }
unsafe extern "C" { pub fn UG_GetAttrIntList(r#op: *const UG_Op, r#name: *const c_char, r#values: *mut *const i64, r#status: *mut UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_GetAttrTensor(r#op: *const UG_Op, r#name: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_OpType(r#op: *const UG_Op) -> *const c_char; }
unsafe extern "C" { pub fn UG_OpIsStateful(r#op: *const UG_Op) -> i32; }
unsafe extern "C" { pub fn UG_SetOpName(r#op: *mut UG_Op, r#name: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_OpNumOutputs(r#op: *const UG_Op, r#num_inputs: i32, r#status: *mut UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_Execute(r#ctx: *mut UG_Context, r#op: *const UG_Op, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#outputs: *mut *mut UG_Tensor, r#capacity: i32, r#status: *mut UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_NumOps() -> i32; }
unsafe extern "C" { pub fn UG_GetOpInfo(r#index: i32) -> *const UG_OpInfo; }
unsafe extern "C" { pub fn UG_FindOpInfo(r#type: *const c_char) -> *const UG_OpInfo; }
unsafe extern "C" { pub fn UG_OpInfoOf(r#op: *const UG_Op) -> *const UG_OpInfo; }
unsafe extern "C" { pub fn UG_OpInfoName(r#info: *const UG_OpInfo) -> *const c_char; }
unsafe extern "C" { pub fn UG_OpInfoSummary(r#info: *const UG_OpInfo) -> *const c_char; }
pub const UG_OP_DIFFERENTIABLE: i32 = 1;
pub const UG_OP_STATEFUL: i32 = 2;
pub const UG_OP_COMPOSITE: i32 = 4;
pub const UG_OP_CUSTOM: i32 = 8;
unsafe extern "C" { pub fn UG_OpInfoFlags(r#info: *const UG_OpInfo) -> u32; }
unsafe extern "C" { pub fn UG_OpInfoNumInputs(r#info: *const UG_OpInfo) -> i32; }
unsafe extern "C" { pub fn UG_OpInfoInputName(r#info: *const UG_OpInfo, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_OpInfoInputIsList(r#info: *const UG_OpInfo, r#index: i32) -> i32; }
unsafe extern "C" { pub fn UG_OpInfoInputAccepts(r#info: *const UG_OpInfo, r#index: i32, r#dtype: UG_DataType) -> i32; }
unsafe extern "C" { pub fn UG_OpInfoNumOutputs(r#info: *const UG_OpInfo) -> i32; }
unsafe extern "C" { pub fn UG_OpInfoOutputName(r#info: *const UG_OpInfo, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_OpInfoOutputIsList(r#info: *const UG_OpInfo, r#index: i32) -> i32; }
pub type UG_AttrKind = i32;
pub const UG_ATTR_BOOL: i32 = 1;
pub const UG_ATTR_INT: i32 = 2;
pub const UG_ATTR_FLOAT: i32 = 3;
pub const UG_ATTR_STRING: i32 = 4;
pub const UG_ATTR_TYPE: i32 = 5;
pub const UG_ATTR_INT_LIST: i32 = 6;
pub const UG_ATTR_TENSOR: i32 = 7;
pub const UG_ATTR_FUNCTION: i32 = 8;
unsafe extern "C" { pub fn UG_OpInfoNumAttrs(r#info: *const UG_OpInfo) -> i32; }
unsafe extern "C" { pub fn UG_OpInfoAttrName(r#info: *const UG_OpInfo, r#index: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_OpInfoAttrKind(r#info: *const UG_OpInfo, r#index: i32) -> UG_AttrKind; }
unsafe extern "C" { pub fn UG_OpInfoAttrIsRequired(r#info: *const UG_OpInfo, r#index: i32) -> i32; }
unsafe extern "C" { pub fn UG_OpInfoAttrNumChoices(r#info: *const UG_OpInfo, r#index: i32) -> i32; }
unsafe extern "C" { pub fn UG_OpInfoAttrChoice(r#info: *const UG_OpInfo, r#index: i32, r#choice: i32) -> *const c_char; }
unsafe extern "C" { pub fn UG_Abs(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Acos(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Acosh(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_AddN(r#ctx: *mut UG_Context, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_AddV2(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_All(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Angle(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Any(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ApproximateEqual(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#tolerance: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ArgMax(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axis: i64, r#output_type: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ArgMin(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axis: i64, r#output_type: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ArgSort(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Asin(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Asinh(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Atan(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Atan2(r#ctx: *mut UG_Context, r#y: *mut UG_Tensor, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Atanh(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_AvgPool(r#ctx: *mut UG_Context, r#value: *mut UG_Tensor, r#ksize: *const i64, r#num_ksize: i32, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_AvgPool3D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#ksize: *const i64, r#num_ksize: i32, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_AvgPoolND(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#ksize: *const i64, r#num_ksize: i32, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BatchMatMulV2(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#adj_x: i32, r#adj_y: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BatchToSpaceND(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#block_shape: *const i64, r#num_block_shape: i32, r#crops: *const i64, r#num_crops: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BesselI0(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BesselI0e(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BesselI1(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BesselI1e(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Betainc(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#b: *mut UG_Tensor, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BiasAdd(r#ctx: *mut UG_Context, r#value: *mut UG_Tensor, r#bias: *mut UG_Tensor, r#data_format: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BitwiseAnd(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BitwiseOr(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BitwiseXor(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BlockLSTMV2(r#ctx: *mut UG_Context, r#seq_len_max: i64, r#x: *mut UG_Tensor, r#cs_prev: *mut UG_Tensor, r#h_prev: *mut UG_Tensor, r#w: *mut UG_Tensor, r#wci: *mut UG_Tensor, r#wcf: *mut UG_Tensor, r#wco: *mut UG_Tensor, r#b: *mut UG_Tensor, r#cell_clip: f64, r#use_peephole: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_BroadcastArgs(r#ctx: *mut UG_Context, r#s0: *mut UG_Tensor, r#s1: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_BroadcastTo(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#shape: *const i64, r#num_shape: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Cast(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Ceil(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Cholesky(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ClipByValue(r#ctx: *mut UG_Context, r#t: *mut UG_Tensor, r#clip_value_min: *mut UG_Tensor, r#clip_value_max: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_CombinedNonMaxSuppression(r#ctx: *mut UG_Context, r#boxes: *mut UG_Tensor, r#scores: *mut UG_Tensor, r#max_output_size_per_class: i64, r#max_total_size: i64, r#iou_threshold: *mut UG_Tensor, r#score_threshold: *mut UG_Tensor, r#pad_per_class: i32, r#clip_boxes: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Complex(r#ctx: *mut UG_Context, r#real: *mut UG_Tensor, r#imag: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ComplexAbs(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ConcatV2(r#ctx: *mut UG_Context, r#values: *const *mut UG_Tensor, r#num_values: i32, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Conj(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Contract(r#ctx: *mut UG_Context, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#equation: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Conv2D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#filter: *mut UG_Tensor, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#dilations: *const i64, r#num_dilations: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Conv2DBackpropInput(r#ctx: *mut UG_Context, r#input_sizes: *const i64, r#num_input_sizes: i32, r#filter: *mut UG_Tensor, r#out_backprop: *mut UG_Tensor, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#dilations: *const i64, r#num_dilations: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Conv3D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#filter: *mut UG_Tensor, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#dilations: *const i64, r#num_dilations: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Conv3DBackpropInputV2(r#ctx: *mut UG_Context, r#input_sizes: *const i64, r#num_input_sizes: i32, r#filter: *mut UG_Tensor, r#out_backprop: *mut UG_Tensor, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#dilations: *const i64, r#num_dilations: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ConvND(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#filter: *mut UG_Tensor, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#dilations: *const i64, r#num_dilations: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ConvTransposeND(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#filter: *mut UG_Tensor, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#dilations: *const i64, r#num_dilations: i32, r#output_padding: *const i64, r#num_output_padding: i32, r#groups: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Convolve(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#v: *mut UG_Tensor, r#mode: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Cos(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Cosh(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_CropAndResize(r#ctx: *mut UG_Context, r#image: *mut UG_Tensor, r#boxes: *mut UG_Tensor, r#box_ind: *mut UG_Tensor, r#crop_size: *const i64, r#num_crop_size: i32, r#method: *const c_char, r#extrapolation_value: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Cross(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#b: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Cumprod(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axis: i64, r#exclusive: i32, r#reverse: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Cumsum(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axis: i64, r#exclusive: i32, r#reverse: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_DepthToSpace(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#block_size: i64, r#data_format: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_DepthwiseConv2dNative(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#filter: *mut UG_Tensor, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#dilations: *const i64, r#num_dilations: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Diagonal(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#offset: i64, r#axis1: i64, r#axis2: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_DiagonalMatrix(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#offset: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Diff(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#n: i64, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Digamma(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Div(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_DivNoNan(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Dropout(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#seed: *mut UG_Tensor, r#rate: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_DynamicPartition(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#partitions: *mut UG_Tensor, r#num_partitions: i64, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DynamicSlice(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#start: *mut UG_Tensor, r#size: *const i64, r#num_size: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_DynamicStitch(r#ctx: *mut UG_Context, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_DynamicUpdateSlice(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#update: *mut UG_Tensor, r#start: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Einsum(r#ctx: *mut UG_Context, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#equation: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Elu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_EmptyTensorList(r#ctx: *mut UG_Context, r#element_shape: *mut UG_Tensor, r#max_num_elements: *mut UG_Tensor, r#element_dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Equal(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Erf(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Erfc(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Erfinv(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_EuclideanNorm(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ExactFloorDiv(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Exp(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ExpandDims(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Expm1(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_FFT(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_FFT2D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_FFT3D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Fill(r#ctx: *mut UG_Context, r#shape: *const i64, r#num_shape: i32, r#value: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Floor(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_FloorDiv(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_FloorMod(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_FusedBatchNormV3(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#scale: *mut UG_Tensor, r#offset: *mut UG_Tensor, r#mean: *mut UG_Tensor, r#variance: *mut UG_Tensor, r#epsilon: f64, r#exponential_avg_factor: f64, r#is_training: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_GRUBlockCell(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#h_prev: *mut UG_Tensor, r#w_ru: *mut UG_Tensor, r#w_c: *mut UG_Tensor, r#b_ru: *mut UG_Tensor, r#b_c: *mut UG_Tensor, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_GatherNd(r#ctx: *mut UG_Context, r#params: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_GatherV2(r#ctx: *mut UG_Context, r#params: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#axis: i64, r#batch_dims: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Gelu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#approximate: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Greater(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_GreaterEqual(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Hypot(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IFFT(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IFFT2D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IFFT3D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IRFFT(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#fft_length: *const i64, r#num_fft_length: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IRFFT2D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#fft_length: *const i64, r#num_fft_length: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IRFFT3D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#fft_length: *const i64, r#num_fft_length: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Identity(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IdentityN(r#ctx: *mut UG_Context, r#input: *const *mut UG_Tensor, r#num_input: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Igamma(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Igammac(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Imag(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_InTopKV2(r#ctx: *mut UG_Context, r#predictions: *mut UG_Tensor, r#targets: *mut UG_Tensor, r#k: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Interp(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#xp: *mut UG_Tensor, r#fp: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Invert(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_InvertPermutation(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IsClose(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#rtol: *mut UG_Tensor, r#atol: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IsFinite(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IsInf(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_IsNan(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Kron(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#b: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_L2Loss(r#ctx: *mut UG_Context, r#t: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LRN(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#depth_radius: i64, r#bias: f64, r#alpha: f64, r#beta: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LSTMBlockCell(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#cs_prev: *mut UG_Tensor, r#h_prev: *mut UG_Tensor, r#w: *mut UG_Tensor, r#wci: *mut UG_Tensor, r#wcf: *mut UG_Tensor, r#wco: *mut UG_Tensor, r#b: *mut UG_Tensor, r#forget_bias: f64, r#cell_clip: f64, r#use_peephole: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_LayerNorm(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#scale: *mut UG_Tensor, r#offset: *mut UG_Tensor, r#epsilon: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LeakyRelu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#alpha: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LeastSquares(r#ctx: *mut UG_Context, r#matrix: *mut UG_Tensor, r#rhs: *mut UG_Tensor, r#rcond: f64, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_LeftShift(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Less(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LessEqual(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Lgamma(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LinSpace(r#ctx: *mut UG_Context, r#start: *mut UG_Tensor, r#stop: *mut UG_Tensor, r#num: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ListDiff(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Log(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Log10(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Log1p(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Log2(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogAddExp(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogMatrixDeterminant(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_LogNdtr(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogSigmoid(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogSoftmax(r#ctx: *mut UG_Context, r#logits: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogSumExp(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogicalAnd(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogicalNot(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LogicalOr(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_LowerBound(r#ctx: *mut UG_Context, r#sorted_inputs: *mut UG_Tensor, r#values: *mut UG_Tensor, r#out_type: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Lu(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#output_idx_type: UG_DataType, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_LuFactors(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_MatMul(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#b: *mut UG_Tensor, r#transpose_a: i32, r#transpose_b: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixBandPart(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#num_lower: i64, r#num_upper: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixDeterminant(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixExponential(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixInverse(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#adjoint: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixSolve(r#ctx: *mut UG_Context, r#matrix: *mut UG_Tensor, r#rhs: *mut UG_Tensor, r#adjoint: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixSolveLs(r#ctx: *mut UG_Context, r#matrix: *mut UG_Tensor, r#rhs: *mut UG_Tensor, r#l2_regularizer: *mut UG_Tensor, r#fast: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixTrace(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#offset: i64, r#axis1: i64, r#axis2: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MatrixTriangularSolve(r#ctx: *mut UG_Context, r#matrix: *mut UG_Tensor, r#rhs: *mut UG_Tensor, r#lower: i32, r#adjoint: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Max(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MaxPool(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#ksize: *const i64, r#num_ksize: i32, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MaxPool3D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#ksize: *const i64, r#num_ksize: i32, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MaxPoolND(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#ksize: *const i64, r#num_ksize: i32, r#strides: *const i64, r#num_strides: i32, r#padding: *const c_char, r#explicit_paddings: *const i64, r#num_explicit_paddings: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Maximum(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Mean(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Min(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Minimum(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MirrorPad(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#paddings: *const i64, r#num_paddings: i32, r#mode: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Mul(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_MulNoNan(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NanToNum(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#for_nan: *mut UG_Tensor, r#for_posinf: *mut UG_Tensor, r#for_neginf: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Ndtr(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Ndtri(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Neg(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NonMaxSuppressionV3(r#ctx: *mut UG_Context, r#boxes: *mut UG_Tensor, r#scores: *mut UG_Tensor, r#max_output_size: i64, r#iou_threshold: *mut UG_Tensor, r#score_threshold: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NonMaxSuppressionV5(r#ctx: *mut UG_Context, r#boxes: *mut UG_Tensor, r#scores: *mut UG_Tensor, r#max_output_size: i64, r#iou_threshold: *mut UG_Tensor, r#score_threshold: *mut UG_Tensor, r#soft_nms_sigma: *mut UG_Tensor, r#pad_to_max_output_size: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_NotEqual(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_OneHot(r#ctx: *mut UG_Context, r#indices: *mut UG_Tensor, r#depth: i64, r#on_value: *mut UG_Tensor, r#off_value: *mut UG_Tensor, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_OnesLike(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_PNorm(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#p: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_PRelu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#slope: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Pack(r#ctx: *mut UG_Context, r#values: *const *mut UG_Tensor, r#num_values: i32, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Pad(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#paddings: *const i64, r#num_paddings: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_PadEdges(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#paddings: *const i64, r#num_paddings: i32, r#mode: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_PadV2(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#paddings: *const i64, r#num_paddings: i32, r#value: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Polygamma(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Pow(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Prod(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_PseudoInverse(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#rcond: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Qr(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#full_matrices: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_RFFT(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#fft_length: *const i64, r#num_fft_length: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_RFFT2D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#fft_length: *const i64, r#num_fft_length: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_RFFT3D(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#fft_length: *const i64, r#num_fft_length: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Range(r#ctx: *mut UG_Context, r#start: *mut UG_Tensor, r#limit: *mut UG_Tensor, r#delta: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Rank(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Real(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_RealDiv(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Reciprocal(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Relu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Relu6(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Repeat(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#repeats: *const i64, r#num_repeats: i32, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Reshape(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#shape: *const i64, r#num_shape: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ResizeBilinear(r#ctx: *mut UG_Context, r#images: *mut UG_Tensor, r#size: *const i64, r#num_size: i32, r#align_corners: i32, r#half_pixel_centers: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ResizeNearestNeighbor(r#ctx: *mut UG_Context, r#images: *mut UG_Tensor, r#size: *const i64, r#num_size: i32, r#align_corners: i32, r#half_pixel_centers: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ReverseSequence(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#seq_lengths: *mut UG_Tensor, r#seq_dim: i64, r#batch_dim: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ReverseV2(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_RightShift(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Roll(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#shift: *const i64, r#num_shift: i32, r#axis: *const i64, r#num_axis: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Round(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_RoundDecimals(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#decimals: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Rsqrt(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ScatterNd(r#ctx: *mut UG_Context, r#indices: *mut UG_Tensor, r#updates: *mut UG_Tensor, r#shape: *const i64, r#num_shape: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SearchSorted(r#ctx: *mut UG_Context, r#sorted: *mut UG_Tensor, r#values: *mut UG_Tensor, r#side: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SegmentMax(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SegmentMean(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SegmentMin(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SegmentProd(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SegmentSum(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SelectV2(r#ctx: *mut UG_Context, r#condition: *mut UG_Tensor, r#t: *mut UG_Tensor, r#e: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SelfAdjointEigV2(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#compute_v: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Selu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Shape(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#out_type: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ShapeN(r#ctx: *mut UG_Context, r#input: *const *mut UG_Tensor, r#num_input: i32, r#out_type: UG_DataType, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Sigmoid(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SigmoidCrossEntropyWithLogits(r#ctx: *mut UG_Context, r#logits: *mut UG_Tensor, r#labels: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Sign(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Silu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Sin(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Sinh(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Size(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#out_type: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Slice(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#begin: *const i64, r#num_begin: i32, r#size: *const i64, r#num_size: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Softmax(r#ctx: *mut UG_Context, r#logits: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SoftmaxCrossEntropyWithLogits(r#ctx: *mut UG_Context, r#logits: *mut UG_Tensor, r#labels: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Softplus(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Softsign(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Sort(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axis: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SpaceToBatchND(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#block_shape: *const i64, r#num_block_shape: i32, r#paddings: *const i64, r#num_paddings: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SpaceToDepth(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#block_size: i64, r#data_format: *const c_char, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SparseSoftmaxCrossEntropyWithLogits(r#ctx: *mut UG_Context, r#logits: *mut UG_Tensor, r#labels: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Split(r#ctx: *mut UG_Context, r#value: *mut UG_Tensor, r#axis: i64, r#num_split: i64, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SplitV(r#ctx: *mut UG_Context, r#value: *mut UG_Tensor, r#sizes: *const i64, r#num_sizes: i32, r#axis: i64, r#num_split: i64, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Sqrt(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Square(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SquaredDifference(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Squeeze(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StandardDeviation(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#ddof: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StatelessRandomCategorical(r#ctx: *mut UG_Context, r#logits: *mut UG_Tensor, r#seed: *mut UG_Tensor, r#num_samples: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StatelessRandomGammaV2(r#ctx: *mut UG_Context, r#shape: *const i64, r#num_shape: i32, r#seed: *mut UG_Tensor, r#alpha: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StatelessRandomIntegers(r#ctx: *mut UG_Context, r#shape: *const i64, r#num_shape: i32, r#seed: *mut UG_Tensor, r#minval: *mut UG_Tensor, r#maxval: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StatelessRandomNormal(r#ctx: *mut UG_Context, r#shape: *const i64, r#num_shape: i32, r#seed: *mut UG_Tensor, r#dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StatelessRandomPoisson(r#ctx: *mut UG_Context, r#shape: *const i64, r#num_shape: i32, r#seed: *mut UG_Tensor, r#lam: *mut UG_Tensor, r#dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StatelessRandomUniform(r#ctx: *mut UG_Context, r#shape: *const i64, r#num_shape: i32, r#seed: *mut UG_Tensor, r#dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StatelessTruncatedNormal(r#ctx: *mut UG_Context, r#shape: *const i64, r#num_shape: i32, r#seed: *mut UG_Tensor, r#dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StopGradient(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_StridedSlice(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#begin: *const i64, r#num_begin: i32, r#end: *const i64, r#num_end: i32, r#strides: *const i64, r#num_strides: i32, r#begin_mask: i64, r#end_mask: i64, r#ellipsis_mask: i64, r#new_axis_mask: i64, r#shrink_axis_mask: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Sub(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Sum(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Svd(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#compute_uv: i32, r#full_matrices: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Tan(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Tanh(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListConcatV2(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#leading_dims: *mut UG_Tensor, r#element_dtype: UG_DataType, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_TensorListFromTensor(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListGather(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#element_dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListGetItem(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#index: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#element_dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListLength(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListPopBack(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#element_dtype: UG_DataType, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_TensorListPushBack(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#tensor: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListReserve(r#ctx: *mut UG_Context, r#element_shape: *mut UG_Tensor, r#num_elements: *mut UG_Tensor, r#element_dtype: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListResize(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#size: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListScatterIntoExistingList(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListScatterV2(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#num_elements: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListSetItem(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#index: *mut UG_Tensor, r#item: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListSplit(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#lengths: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorListStack(r#ctx: *mut UG_Context, r#input_handle: *mut UG_Tensor, r#element_shape: *mut UG_Tensor, r#element_dtype: UG_DataType, r#num_elements: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorScatterAdd(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#updates: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorScatterMax(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#updates: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorScatterMin(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#updates: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorScatterMul(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#updates: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorScatterSub(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#updates: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorScatterUpdate(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#indices: *mut UG_Tensor, r#updates: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorStridedSliceUpdate(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#begin: *const i64, r#num_begin: i32, r#end: *const i64, r#num_end: i32, r#strides: *const i64, r#num_strides: i32, r#value: *mut UG_Tensor, r#begin_mask: i64, r#end_mask: i64, r#ellipsis_mask: i64, r#new_axis_mask: i64, r#shrink_axis_mask: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Tensordot(r#ctx: *mut UG_Context, r#a: *mut UG_Tensor, r#b: *mut UG_Tensor, r#axes_a: *const i64, r#num_axes_a: i32, r#axes_b: *const i64, r#num_axes_b: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Tile(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#multiples: *const i64, r#num_multiples: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TopKV2(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#k: i64, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Transpose(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#perm: *const i64, r#num_perm: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Tril(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#offset: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Triu(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#offset: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Trunc(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TruncateDiv(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TruncateMod(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_UniqueWithCounts(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#out_idx: UG_DataType, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Unpack(r#ctx: *mut UG_Context, r#value: *mut UG_Tensor, r#num: i64, r#axis: i64, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_UnsortedSegmentMax(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#num_segments: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_UnsortedSegmentMean(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#num_segments: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_UnsortedSegmentMin(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#num_segments: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_UnsortedSegmentProd(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#num_segments: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_UnsortedSegmentSum(r#ctx: *mut UG_Context, r#data: *mut UG_Tensor, r#segment_ids: *mut UG_Tensor, r#num_segments: i64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_UpperBound(r#ctx: *mut UG_Context, r#sorted_inputs: *mut UG_Tensor, r#values: *mut UG_Tensor, r#out_type: UG_DataType, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Variance(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#axes: *const i64, r#num_axes: i32, r#keep_dims: i32, r#ddof: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Where(r#ctx: *mut UG_Context, r#input: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Xdivy(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Xlog1py(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_Xlogy(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#y: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_ZerosLike(r#ctx: *mut UG_Context, r#x: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NewSgd(r#learning_rate: f64, r#status: *mut UG_Status) -> *mut UG_Optimizer; }
unsafe extern "C" { pub fn UG_NewAdam(r#learning_rate: f64, r#status: *mut UG_Status) -> *mut UG_Optimizer; }
unsafe extern "C" { pub fn UG_NewAdamW(r#learning_rate: f64, r#status: *mut UG_Status) -> *mut UG_Optimizer; }
unsafe extern "C" { pub fn UG_DeleteOptimizer(r#optimizer: *mut UG_Optimizer); }
unsafe extern "C" { pub fn UG_SetLearningRate(r#optimizer: *mut UG_Optimizer, r#learning_rate: f64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetWeightDecay(r#optimizer: *mut UG_Optimizer, r#decay: f64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetMomentum(r#optimizer: *mut UG_Optimizer, r#momentum: f64, r#nesterov: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAdamBetas(r#optimizer: *mut UG_Optimizer, r#beta1: f64, r#beta2: f64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetAdamEpsilon(r#optimizer: *mut UG_Optimizer, r#epsilon: f64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_OptimizerStateSize(r#optimizer: *const UG_Optimizer, r#num_parameters: i32) -> i32; }
unsafe extern "C" { pub fn UG_InitOptimizerState(r#ctx: *mut UG_Context, r#optimizer: *const UG_Optimizer, r#parameters: *const *mut UG_Tensor, r#num_parameters: i32, r#state: *mut *mut UG_Tensor, r#state_size: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ApplyGradients(r#ctx: *mut UG_Context, r#optimizer: *const UG_Optimizer, r#learning_rate_or_null: *mut UG_Tensor, r#parameters: *const *mut UG_Tensor, r#gradients: *const *mut UG_Tensor, r#num_parameters: i32, r#state: *const *mut UG_Tensor, r#state_size: i32, r#new_parameters: *mut *mut UG_Tensor, r#new_state: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_NewSession(r#graph: *const UG_Context, r#status: *mut UG_Status) -> *mut UG_Session; }
unsafe extern "C" { pub fn UG_DeleteSession(r#session: *mut UG_Session); }
unsafe extern "C" { pub fn UG_RunSession(r#ctx: *mut UG_Context, r#session: *mut UG_Session, r#feed_names: *const *const c_char, r#feeds: *const *mut UG_Tensor, r#num_feeds: i32, r#fetch_names: *const *const c_char, r#outputs: *mut *mut UG_Tensor, r#num_fetches: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ExportStableHlo(r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_Version() -> *const c_char; }
pub const UG_VERSION_NUMBER: i32 = 1000000;
unsafe extern "C" { pub fn UG_VersionNumber() -> i32; }
unsafe extern "C" { pub fn UG_CodeName(r#code: UG_Code) -> *const c_char; }
unsafe extern "C" { pub fn UG_NewStatus() -> *mut UG_Status; }
unsafe extern "C" { pub fn UG_DeleteStatus(r#status: *mut UG_Status); }
unsafe extern "C" { pub fn UG_ResetStatus(r#status: *mut UG_Status); }
unsafe extern "C" { pub fn UG_SetStatus(r#status: *mut UG_Status, r#code: UG_Code, r#message: *const c_char); }
unsafe extern "C" { pub fn UG_GetCode(r#status: *const UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_GetMessage(r#status: *const UG_Status) -> *const c_char; }
unsafe extern "C" { pub fn UG_GetErrno(r#status: *const UG_Status) -> i32; }
unsafe extern "C" { pub fn UG_BufferData(r#buffer: *const UG_Buffer) -> *const c_char; }
unsafe extern "C" { pub fn UG_BufferSize(r#buffer: *const UG_Buffer) -> usize; }
unsafe extern "C" { pub fn UG_DeleteBuffer(r#buffer: *mut UG_Buffer); }
pub const UG_TAPE_PERSISTENT: i32 = 1;
pub const UG_TAPE_ZERO_GRADIENTS: i32 = 2;
unsafe extern "C" { pub fn UG_NewTape(r#parent: *mut UG_Context, r#flags: u32, r#status: *mut UG_Status) -> *mut UG_Context; }
unsafe extern "C" { pub fn UG_Watch(r#tape: *mut UG_Context, r#tensor: *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_IsTracked(r#ctx: *const UG_Context, r#tensor: *const UG_Tensor) -> i32; }
unsafe extern "C" { pub fn UG_Gradient(r#tape: *mut UG_Context, r#targets: *const *mut UG_Tensor, r#seeds_or_null: *const *mut UG_Tensor, r#num_targets: i32, r#sources: *const *mut UG_Tensor, r#num_sources: i32, r#gradients: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_GradientInto(r#ctx: *mut UG_Context, r#tape: *mut UG_Context, r#targets: *const *mut UG_Tensor, r#seeds_or_null: *const *mut UG_Tensor, r#num_targets: i32, r#sources: *const *mut UG_Tensor, r#num_sources: i32, r#gradients: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_Linearize(r#tape: *mut UG_Context, r#targets: *const *mut UG_Tensor, r#num_targets: i32, r#sources: *const *mut UG_Tensor, r#num_sources: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewTensor(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#data: *const c_void, r#bytes: usize, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NewScalar(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#value: f64, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorType(r#tensor: *const UG_Tensor) -> UG_DataType; }
unsafe extern "C" { pub fn UG_TensorRank(r#tensor: *const UG_Tensor) -> i32; }
unsafe extern "C" { pub fn UG_TensorDim(r#tensor: *const UG_Tensor, r#axis: i32) -> i64; }
unsafe extern "C" { pub fn UG_TensorDims(r#tensor: *const UG_Tensor) -> *const i64; }
unsafe extern "C" { pub fn UG_TensorSize(r#tensor: *const UG_Tensor) -> i64; }
unsafe extern "C" { pub fn UG_TensorByteSize(r#tensor: *const UG_Tensor) -> usize; }
unsafe extern "C" { pub fn UG_TensorIsTraced(r#tensor: *const UG_Tensor) -> i32; }
unsafe extern "C" { pub fn UG_DataTypeSize(r#dtype: UG_DataType) -> usize; }
unsafe extern "C" { pub fn UG_DataTypeName(r#dtype: UG_DataType) -> *const c_char; }
unsafe extern "C" { pub fn UG_DataTypeIsFloat(r#dtype: UG_DataType) -> i32; }
unsafe extern "C" { pub fn UG_DataTypeIsComplex(r#dtype: UG_DataType) -> i32; }
unsafe extern "C" { pub fn UG_DataTypeWidened(r#dtype: UG_DataType) -> UG_DataType; }
unsafe extern "C" { pub fn UG_ReadTensor(r#tensor: *const UG_Tensor, r#out: *mut c_void, r#bytes: usize, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ReadScalar(r#tensor: *const UG_Tensor, r#status: *mut UG_Status) -> f64; }
unsafe extern "C" { pub fn UG_TensorData(r#tensor: *const UG_Tensor, r#status: *mut UG_Status) -> *const c_void; }
unsafe extern "C" { pub fn UG_TensorToString(r#tensor: *const UG_Tensor, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_RetainTensor(r#tensor: *mut UG_Tensor) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_AddToScope(r#ctx: *mut UG_Context, r#tensor: *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ReleaseTensor(r#tensor: *mut UG_Tensor); }
unsafe extern "C" { pub fn UG_NewGradientFunction(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewValueAndGradient(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewJvp(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewJacobian(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewJacobianForward(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewJacobianReverse(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewHvp(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewVmap(r#function: *mut UG_Function, r#arguments: *const i32, r#count: i32, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_ImplicitRoot(r#ctx: *mut UG_Context, r#residual: *mut UG_Function, r#linear_solver_or_null: *mut UG_Function, r#solution: *const *mut UG_Tensor, r#count: i32, r#outputs: *mut *mut UG_Tensor, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_FixedPoint(r#ctx: *mut UG_Context, r#step: *mut UG_Function, r#initial: *const *mut UG_Tensor, r#count: i32, r#outputs: *mut *mut UG_Tensor, r#tolerance: f64, r#max_steps: i64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_AdoptTensor(r#ctx: *mut UG_Context, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#data: *const c_void, r#bytes: usize, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_TensorToDLPack(r#tensor: *mut UG_Tensor, r#status: *mut UG_Status) -> *mut DLManagedTensorVersioned; }
unsafe extern "C" { pub fn UG_TensorFromDLPack(r#ctx: *mut UG_Context, r#managed: *mut DLManagedTensorVersioned, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_SetPjrtPlugin(r#options: *mut UG_ContextOptions, r#path: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetProgramCache(r#options: *mut UG_ContextOptions, r#folder: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetTensorFloat32(r#options: *mut UG_ContextOptions, r#enabled: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ListDevices(r#ctx: *const UG_Context, r#status: *mut UG_Status) -> *mut UG_Buffer; }
unsafe extern "C" { pub fn UG_TensorDevice(r#tensor: *const UG_Tensor) -> *const c_char; }
unsafe extern "C" { pub fn UG_BytesToDevices() -> i64; }
unsafe extern "C" { pub fn UG_BytesFromDevices() -> i64; }
unsafe extern "C" { pub fn UG_NumericalGradient(r#ctx: *mut UG_Context, r#model: UG_Model, r#user: *mut c_void, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#input_index: i32, r#use_function: i32, r#status: *mut UG_Status) -> *mut UG_Tensor; }
unsafe extern "C" { pub fn UG_NewCheckOptions(r#status: *mut UG_Status) -> *mut UG_CheckOptions; }
unsafe extern "C" { pub fn UG_DeleteCheckOptions(r#options: *mut UG_CheckOptions); }
unsafe extern "C" { pub fn UG_SetCheckOrder(r#options: *mut UG_CheckOptions, r#order: i32, r#status: *mut UG_Status) -> UG_Code; }
pub type UG_CheckMethod = i32;
pub const UG_CHECK_AUTOMATIC: i32 = 0;
pub const UG_CHECK_FULL_JACOBIAN: i32 = 1;
pub const UG_CHECK_PROJECTIONS: i32 = 2;
unsafe extern "C" { pub fn UG_SetCheckMethod(r#options: *mut UG_CheckOptions, r#method: UG_CheckMethod, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetCheckProjections(r#options: *mut UG_CheckOptions, r#count: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetCheckSeed(r#options: *mut UG_CheckOptions, r#seed: i64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetCheckTolerance(r#options: *mut UG_CheckOptions, r#relative: f64, r#absolute: f64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SkipCheckOfInput(r#options: *mut UG_CheckOptions, r#input: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeleteCheckReport(r#report: *mut UG_CheckReport); }
unsafe extern "C" { pub fn UG_CheckGradients(r#ctx: *mut UG_Context, r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#options_or_null: *const UG_CheckOptions, r#status: *mut UG_Status) -> *mut UG_CheckReport; }
pub type UG_CheckOutcome = i32;
pub const UG_CHECK_AGREES: i32 = 0;
pub const UG_CHECK_INCONCLUSIVE: i32 = 1;
pub const UG_CHECK_KINK: i32 = 2;
pub const UG_CHECK_NAN_OUTPUT: i32 = 3;
pub const UG_CHECK_MISMATCH: i32 = 4;
unsafe extern "C" { pub fn UG_CheckPassed(r#report: *const UG_CheckReport) -> i32; }
unsafe extern "C" { pub fn UG_CheckCount(r#report: *const UG_CheckReport, r#outcome: UG_CheckOutcome) -> i64; }
unsafe extern "C" { pub fn UG_CheckSummary(r#report: *const UG_CheckReport) -> *const c_char; }
unsafe extern "C" { pub fn UG_CheckWorstOutcome(r#report: *const UG_CheckReport) -> UG_CheckOutcome; }
unsafe extern "C" { pub fn UG_CheckWorstOrder(r#report: *const UG_CheckReport) -> i32; }
unsafe extern "C" { pub fn UG_CheckWorstInput(r#report: *const UG_CheckReport) -> i32; }
unsafe extern "C" { pub fn UG_CheckWorstInputElement(r#report: *const UG_CheckReport) -> i64; }
unsafe extern "C" { pub fn UG_CheckWorstOutput(r#report: *const UG_CheckReport) -> i32; }
unsafe extern "C" { pub fn UG_CheckWorstOutputElement(r#report: *const UG_CheckReport) -> i64; }
unsafe extern "C" { pub fn UG_CheckWorstAnalytic(r#report: *const UG_CheckReport) -> f64; }
unsafe extern "C" { pub fn UG_CheckWorstNumerical(r#report: *const UG_CheckReport) -> f64; }
unsafe extern "C" { pub fn UG_CheckWorstError(r#report: *const UG_CheckReport) -> f64; }
unsafe extern "C" { pub fn UG_CheckWorstUncertainty(r#report: *const UG_CheckReport) -> f64; }
pub type UG_VariadicModel = Option<unsafe extern "C" fn(r#ctx: *mut UG_Context, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#key: *const c_void, r#key_bytes: usize, r#results: *mut UG_Results, r#user: *mut c_void, r#status: *mut UG_Status)>;
unsafe extern "C" { pub fn UG_NewVariadicFunction(r#name: *const c_char, r#implementation_or_null: *const c_char, r#model: UG_VariadicModel, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewCustomGradientFunction(r#name: *const c_char, r#implementation_or_null: *const c_char, r#model: UG_VariadicModel, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_WithKey(r#function: *mut UG_Function, r#key: *const c_void, r#key_bytes: usize, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_SetResults(r#results: *mut UG_Results, r#tensors: *const *mut UG_Tensor, r#count: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetResultsNote(r#results: *mut UG_Results, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetResultsGradient(r#results: *mut UG_Results, r#backward: UG_Model, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetResultsJvp(r#results: *mut UG_Results, r#rule: UG_Model, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_CallVariadic(r#ctx: *mut UG_Context, r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#status: *mut UG_Status) -> *mut UG_Results; }
unsafe extern "C" { pub fn UG_CallVariadicTaking(r#ctx: *mut UG_Context, r#function: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#taken: *const i32, r#num_taken: i32, r#status: *mut UG_Status) -> *mut UG_Results; }
unsafe extern "C" { pub fn UG_IfVariadic(r#ctx: *mut UG_Context, r#condition: *mut UG_Tensor, r#then_branch: *mut UG_Function, r#else_branch: *mut UG_Function, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#status: *mut UG_Status) -> *mut UG_Results; }
unsafe extern "C" { pub fn UG_ScanVariadic(r#ctx: *mut UG_Context, r#body: *mut UG_Function, r#carries: *const *mut UG_Tensor, r#num_carries: i32, r#sequences: *const *mut UG_Tensor, r#num_sequences: i32, r#options_or_null: *const UG_LoopOptions, r#status: *mut UG_Status) -> *mut UG_Results; }
unsafe extern "C" { pub fn UG_NumResults(r#results: *const UG_Results) -> i32; }
unsafe extern "C" { pub fn UG_GetResults(r#ctx: *mut UG_Context, r#results: *const UG_Results, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_ResultsNote(r#results: *const UG_Results) -> *mut c_void; }
unsafe extern "C" { pub fn UG_DeleteResults(r#results: *mut UG_Results); }
unsafe extern "C" { pub fn UG_WithCustomGradient(r#forward: *mut UG_Function, r#backward: *mut UG_Function, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_WithCustomJvp(r#forward: *mut UG_Function, r#rule: *mut UG_Function, r#status: *mut UG_Status) -> *mut UG_Function; }
unsafe extern "C" { pub fn UG_NewOpDefinition(r#name: *const c_char, r#num_inputs: i32, r#num_outputs: i32, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> *mut UG_OpDefinition; }
unsafe extern "C" { pub fn UG_DeleteOpDefinition(r#definition: *mut UG_OpDefinition); }
unsafe extern "C" { pub fn UG_RegisterOp(r#definition: *const UG_OpDefinition, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetOpSummary(r#definition: *mut UG_OpDefinition, r#summary: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetOpStateful(r#definition: *mut UG_OpDefinition, r#stateful: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_SetOpStacked(r#definition: *mut UG_OpDefinition, r#stacked: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeclareAttrBool(r#definition: *mut UG_OpDefinition, r#name: *const c_char, r#value: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeclareAttrInt(r#definition: *mut UG_OpDefinition, r#name: *const c_char, r#value: i64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeclareAttrFloat(r#definition: *mut UG_OpDefinition, r#name: *const c_char, r#value: f64, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeclareAttrString(r#definition: *mut UG_OpDefinition, r#name: *const c_char, r#value: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeclareAttrType(r#definition: *mut UG_OpDefinition, r#name: *const c_char, r#value: UG_DataType, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeclareAttrIntList(r#definition: *mut UG_OpDefinition, r#name: *const c_char, r#values: *const i64, r#count: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_DeclareRequiredAttr(r#definition: *mut UG_OpDefinition, r#name: *const c_char, r#kind: UG_AttrKind, r#status: *mut UG_Status) -> UG_Code; }
pub type UG_ShapeRule = Option<unsafe extern "C" fn(r#inference: *mut UG_Inference, r#op: *const UG_Op, r#num_inputs: i32, r#user: *mut c_void, r#status: *mut UG_Status)>;
unsafe extern "C" { pub fn UG_SetShapeRule(r#definition: *mut UG_OpDefinition, r#rule: UG_ShapeRule, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_InferenceInputType(r#inference: *const UG_Inference, r#input: i32) -> UG_DataType; }
unsafe extern "C" { pub fn UG_InferenceInputRank(r#inference: *const UG_Inference, r#input: i32) -> i32; }
unsafe extern "C" { pub fn UG_InferenceInputDim(r#inference: *const UG_Inference, r#input: i32, r#axis: i32) -> i64; }
unsafe extern "C" { pub fn UG_InferOutput(r#inference: *mut UG_Inference, r#output: i32, r#dtype: UG_DataType, r#dims: *const i64, r#rank: i32, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_InferOutputLike(r#inference: *mut UG_Inference, r#output: i32, r#input: i32, r#status: *mut UG_Status) -> UG_Code; }
pub type UG_Kernel = Option<unsafe extern "C" fn(r#ctx: *mut UG_Context, r#op: *const UG_Op, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#user: *mut c_void, r#status: *mut UG_Status)>;
unsafe extern "C" { pub fn UG_SetKernel(r#definition: *mut UG_OpDefinition, r#kernel: UG_Kernel, r#status: *mut UG_Status) -> UG_Code; }
pub type UG_GradientRule = Option<unsafe extern "C" fn(r#ctx: *mut UG_Context, r#op: *const UG_Op, r#inputs: *const *mut UG_Tensor, r#wanted: *const i32, r#num_inputs: i32, r#outputs: *const *mut UG_Tensor, r#upstreams: *const *mut UG_Tensor, r#num_outputs: i32, r#gradients: *mut *mut UG_Tensor, r#user: *mut c_void, r#status: *mut UG_Status)>;
unsafe extern "C" { pub fn UG_SetGradientRule(r#definition: *mut UG_OpDefinition, r#rule_or_null: UG_GradientRule, r#status: *mut UG_Status) -> UG_Code; }
pub type UG_PluginInitializer = Option<unsafe extern "C" fn(r#status: *mut UG_Status)>;
unsafe extern "C" { pub fn UG_LoadPlugin(r#path: *const c_char, r#status: *mut UG_Status) -> UG_Code; }
unsafe extern "C" { pub fn UG_TraceName(r#trace: *const UG_Trace) -> *const c_char; }
unsafe extern "C" { pub fn UG_TraceParameters(r#trace: *const UG_Trace, r#values: *mut *const i32) -> i32; }
unsafe extern "C" { pub fn UG_TraceResults(r#trace: *const UG_Trace, r#values: *mut *const i32) -> i32; }
unsafe extern "C" { pub fn UG_TraceNumValues(r#trace: *const UG_Trace) -> i32; }
unsafe extern "C" { pub fn UG_TraceValue(r#trace: *const UG_Trace, r#value: i32) -> *const UG_Tensor; }
unsafe extern "C" { pub fn UG_TraceListElement(r#trace: *const UG_Trace, r#value: i32) -> i32; }
unsafe extern "C" { pub fn UG_TraceListLength(r#trace: *const UG_Trace, r#value: i32) -> i64; }
unsafe extern "C" { pub fn UG_TraceNumOps(r#trace: *const UG_Trace) -> i32; }
unsafe extern "C" { pub fn UG_TraceOp(r#trace: *const UG_Trace, r#op: i32) -> *const UG_Op; }
unsafe extern "C" { pub fn UG_TraceOpInputs(r#trace: *const UG_Trace, r#op: i32, r#values: *mut *const i32) -> i32; }
unsafe extern "C" { pub fn UG_TraceOpOutputs(r#trace: *const UG_Trace, r#op: i32, r#values: *mut *const i32) -> i32; }
unsafe extern "C" { pub fn UG_TraceOpBody(r#trace: *const UG_Trace, r#op: i32, r#attribute: *const c_char) -> *const UG_Trace; }
unsafe extern "C" { pub fn UG_RegisterTracer(r#name: *const c_char, r#tracer: *const UG_Tracer, r#user: *mut c_void, r#destroy: Option<unsafe extern "C" fn(_: *mut c_void)>, r#status: *mut UG_Status) -> UG_Code; }
#[repr(C)] pub struct UG_Buffer { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Context { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Function { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Op { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Status { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Tensor { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_ContextOptions { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Cancellation { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_LoopOptions { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_TensorFile { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Node { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_RunMetadata { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_LoadedModel { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_OpInfo { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Optimizer { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Session { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct DLManagedTensorVersioned { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_CheckOptions { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_CheckReport { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Results { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_OpDefinition { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Inference { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Trace { _opaque: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }
#[repr(C)] pub struct UG_Tracer { pub r#struct_size: usize, pub r#keeps: Option<unsafe extern "C" fn(r#op: *const UG_Op, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#user: *mut c_void, r#status: *mut UG_Status) -> i32>, pub r#compile: Option<unsafe extern "C" fn(r#trace: *const UG_Trace, r#user: *mut c_void, r#status: *mut UG_Status) -> *mut c_void>, pub r#run: Option<unsafe extern "C" fn(r#ctx: *mut UG_Context, r#program: *mut c_void, r#inputs: *const *mut UG_Tensor, r#num_inputs: i32, r#outputs: *mut *mut UG_Tensor, r#num_outputs: i32, r#user: *mut c_void, r#status: *mut UG_Status)>, pub r#delete_program: Option<unsafe extern "C" fn(r#program: *mut c_void, r#user: *mut c_void)> }
