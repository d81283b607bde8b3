#include "core/passes/devices/partition.h"

#include "core/graph/control_flow.h"
#include "core/passes/devices/placement.h"
#include "core/passes/devices/rendezvous.h"
#include "core/passes/devices/schedule.h"

namespace ug {
namespace {

using Site = Placement::Site;

// One device's part of one graph. A value is sent as soon as it is made, and received only where
// it is first read.
class Projection {
 public:
  // `arguments` is null where the device is not handed a parameter. Appends the results that the
  // device returns.
  static Status Emit(const Placement& placement, int device, Context& builder, Inputs arguments,
                     Outputs& results) {
    Projection projection(placement, device, static_cast<GraphBuilder&>(builder));
    const Graph& graph = *placement.graph;
    for (int i = 0; i < arguments.size(); ++i) {
      projection.values_[graph.parameters[i]] = TensorRef(arguments[i]);
    }
    for (const int n : ScheduleAcrossDevices(placement)) {
      UG_RETURN_IF_ERROR(projection.EmitNode(graph.nodes[n], placement.sites[n]));
      for (const int id : graph.nodes[n].outputs) UG_RETURN_IF_ERROR(projection.Send(id));
    }
    for (int r = 0; r < graph.results.size(); ++r) {
      if (!placement.returners[r][device]) continue;
      UG_ASSIGN_OR_RETURN(Tensor* const result, projection.Read(graph.results[r]));
      results.emplace_back(result);
    }
    return OkStatus();
  }

 private:
  Projection(const Placement& placement, int device, GraphBuilder& builder)
      : placement_(placement),
        graph_(*placement.graph),
        device_(device),
        builder_(builder),
        values_(graph_.values.size()) {}

  int64_t Channel(int id, int reader) const {
    return (placement_.first_number + id) * kMaxDevices + reader;
  }

  // Names a transfer after the node whose value it carries.
  Op Named(Op transfer, int id) const {
    const std::string source(graph_.producer(id).op.name());
    if (!source.empty()) transfer.set_name(Message(source, "/", transfer.type()));
    return transfer;
  }

  Status Send(int id) {
    if (placement_.homes[id] != device_) return OkStatus();
    DeviceSet readers = placement_.readers[id];
    readers.reset(device_);
    for (int reader = 0; readers.any(); ++reader) {
      if (!readers[reader]) continue;
      readers.reset(reader);
      Outputs none;
      UG_RETURN_IF_ERROR(
          builder_.Execute(Named(SendOp(Channel(id, reader)), id), {values_[id].get()}, none));
    }
    return OkStatus();
  }

  StatusOr<Tensor*> Read(int id) {
    if (values_[id]) return values_[id].get();
    Outputs made;
    if (const Tensor* constant = graph_.constant(id)) {
      made.push_back(Tensor::AsLiteral(*constant));
    } else {
      const Op receive = ReceiveOp(Channel(id, device_), graph_.spec(id));
      UG_RETURN_IF_ERROR(builder_.Execute(Named(receive, id), {}, made));
    }
    values_[id] = std::move(made[0]);
    return values_[id].get();
  }

  Status EmitNode(const Node& node, const Site& site) {
    if (!site.runners[device_]) return OkStatus();
    TensorPointers inputs(node.inputs.size());
    for (int i = 0; i < inputs.size(); ++i) {
      if (!site.bodies.empty() && !site.takers[i][device_]) continue;
      UG_ASSIGN_OR_RETURN(inputs[i], Read(node.inputs[i]));
    }
    Outputs outputs;
    if (site.bodies.empty()) {
      Op anywhere = node.op;
      anywhere.set_device(kAnyDevice);
      UG_RETURN_IF_ERROR(builder_.Execute(anywhere, inputs, outputs));
    } else if (site.bodies.size() == 1) {
      UG_RETURN_IF_ERROR(Emit(site.bodies[0], device_, builder_, inputs, outputs));
    } else {
      UG_RETURN_IF_ERROR(node.op.Is(OpKind::kLoop) ? EmitLoop(site, inputs, outputs)
                                                   : EmitBranch(site, inputs, outputs));
      builder_.graph().nodes.back().op.set_name(std::string(node.op.name()));
    }
    for (int i = 0; i < outputs.size(); ++i) {
      const int id = node.outputs[i];
      if (placement_.homes[id] == device_) values_[id] = std::move(outputs[i]);
    }
    return OkStatus();
  }

  // The copy carries the variables that live on this device. Invariants reach it as outer tensors.
  Status EmitLoop(const Site& site, Inputs inputs, Outputs& outputs) {
    std::vector<int> carried;
    for (int i = 0; i < inputs.size(); ++i) {
      if (site.bodies[1].returners[i][device_]) carried.push_back(i);
    }
    const auto part = [&](const Placement& placement) {
      return [&](Context& inner, Inputs variables, Outputs& results) {
        return Emit(placement, device_, inner, variables, results);
      };
    };
    return EmitWhileCarrying(builder_, part(site.bodies[0]), part(site.bodies[1]), inputs, carried,
                             outputs);
  }

  Status EmitBranch(const Site& site, Inputs inputs, Outputs& outputs) {
    const auto part = [&](const Placement& placement) {
      return [&](Context& inner, Inputs /*none*/, Outputs& results) {
        return Emit(placement, device_, inner, inputs.subspan(1), results);
      };
    };
    return EmitIf(builder_, *inputs[0], part(site.bodies[0]), part(site.bodies[1]), {}, outputs);
  }

  const Placement& placement_;
  const Graph& graph_;
  const int device_;
  GraphBuilder& builder_;
  std::vector<TensorRef> values_;
};

StatusOr<Partition> Project(const Placement& placement, int device, Evaluator& evaluator) {
  const Graph& graph = *placement.graph;
  const auto builder = New<GraphBuilder>(graph.name, evaluator);
  Outputs parameters;
  for (const int id : graph.parameters) {
    parameters.push_back(builder->AddParameter(
        graph.spec(id), std::string(graph.producer(id).op.name()), graph.values[id]->value()));
  }
  Outputs results;
  UG_RETURN_IF_ERROR(Projection::Emit(placement, device, *builder, Borrow(parameters), results));
  UG_ASSIGN_OR_RETURN(Closure closure, builder->Finish(Borrow(results)));
  Partition partition{device, std::move(closure.graph)};
  for (int r = 0; r < graph.results.size(); ++r) {
    if (placement.returners[r][device]) partition.results.push_back(r);
  }
  return partition;
}

}  // namespace

StatusOr<std::vector<Partition>> PartitionByDevice(const Graph& graph, int device,
                                                   Evaluator& evaluator) {
  const Placement placement = PlaceGraph(graph, device);
  DeviceSet devices;
  for (const Site& site : placement.sites) devices |= site.runners;
  if (devices.none()) devices.set(device);
  std::vector<Partition> partitions;
  for (int d = 0; d < kMaxDevices; ++d) {
    if (!devices[d]) continue;
    UG_ASSIGN_OR_RETURN(partitions.emplace_back(), Project(placement, d, evaluator));
  }
  return partitions;
}

}  // namespace ug
