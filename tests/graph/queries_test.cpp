#include "tests/graph/support.hpp"

namespace opstamp::graph {

using Type = GraphEvent::Type;

TEST(GraphQueries, ScalingOneTileGivesTheNodesOfTtnn) {
  const Graph graph = from_json(to_json(captured([](Recorder& recorder) { scale(recorder, tile(40)); })));
  std::vector<std::string> nodes;
  for (const Node& node : graph) {
    nodes.push_back(std::string(name_in(kNodeTypeNames, node.type)) + " " + std::to_string(node.level) + " " +
                    render(node.connections));
  }
  EXPECT_THAT(nodes,
              ElementsAre("capture_start 0 [1]", "function_start 1 [3, 4, 9]", "tensor 1 [1]", "buffer 1 [2]",
                          "function_start 2 [5, 6, 7]", "buffer 2 [8, 8]", "buffer_allocate 2 [5]",
                          "function_end 2 [8]", "tensor 2 []", "function_end 1 [8, 10]", "capture_end 0 []"));
  EXPECT_EQ(graph[1].param("inputs"), "2");
  EXPECT_EQ(render(graph[1].arguments[1]), "factor=2.5");
  EXPECT_THAT(graph[1].input_tensors, ElementsAre(2));
  EXPECT_THAT(call_trace(graph), ElementsAre("scale", "create_device_tensor"));
  EXPECT_THAT(output_tensors(graph), ElementsAre(8));
  EXPECT_EQ(output_info(graph).at(0).layout->spec, tile(0).info.spec);
  EXPECT_EQ(count_tensors(graph).intermediates, 0);
  EXPECT_EQ(peak_l1_bytes(graph), 4096);
  EXPECT_EQ(peak_l1_per_core(graph).any_core.buffer_bytes, 2048);
  const std::vector<Vertex> vertices = levelize(graph);
  ASSERT_EQ(vertices.size(), 2);
  EXPECT_EQ(vertices[0].name, "tensor[40]");
  EXPECT_THAT(vertices[0].out_edges, ElementsAre(1));
  EXPECT_EQ(vertices[1].name, "scale");
  EXPECT_THAT(vertices[1].output_shapes, ElementsAre("Shape([32, 32])"));
  EXPECT_THAT(render_listing(graph), HasSubstr("\nscale\n    tensor[40] t Shape([32, 32])\n    buffer 2,048 "
                                               "bytes in L1\n    create_device_tensor\n        buffer"));
}

TEST(GraphQueries, TheOutermostCallProducesATensor) {
  const Graph graph = captured([](Recorder& recorder) { scale(recorder, scale(recorder, tile(1))); });
  const std::vector<Vertex> vertices = levelize(graph, 2);
  ASSERT_EQ(vertices.size(), 5);
  EXPECT_THAT(vertices[1].internals, ElementsAre(2));
  EXPECT_THAT(vertices[3].in_edges, ElementsAre(1));
  EXPECT_EQ(count_tensors(graph).intermediates, 1);
}

TEST(GraphQueries, EachCoreHasItsOwnPeak) {
  const Graph graph = captured([](Recorder& recorder) {
    create(recorder, tile(1, {0, 0}));
    create(recorder, tile(2, {1, 0}));
    recorder.record({.type = Type::kProgram, .cores = {{{1, 0}, {1, 0}}}, .circular_buffers = {{0, 100}}});
    recorder.record_free(tile(2, {1, 0}));
    recorder.record({.type = Type::kProgram, .cores = {{{1, 0}, {1, 0}}}, .circular_buffers = {{0, 300}}});
  });
  const L1Usage usage = peak_l1_per_core(graph);
  EXPECT_EQ(peak_l1_bytes(graph), 4196);
  EXPECT_EQ(usage.any_core, (CoreUsage{300, 4096, 4196}));
  EXPECT_EQ(usage.cores.at({0, 0}), (CoreUsage{0, 2048, 2048}));
  EXPECT_EQ(usage.cores.at({1, 0}), (CoreUsage{300, 2048, 2148}));
}

TEST(GraphRecorder, CapturesNestEvenInsideACall) {
  Graph inner;
  const Graph outer = captured([&](Recorder& recorder) {
    recorder.call("layer", {}, [&] {
      recorder.begin_capture();
      scale(recorder, tile(1));
    });
    inner = recorder.end_capture();
  });
  EXPECT_THAT(call_trace(outer), ElementsAre("layer", "scale", "create_device_tensor"));
  EXPECT_EQ(inner.size(), 11);
  EXPECT_EQ(inner[1].level, 1);
  EXPECT_THROW(Recorder().end_capture(), Error);
  const Graph empty = captured([](Recorder& /*unused*/) {});
  EXPECT_THAT(empty[0].connections, ElementsAre(1));
  EXPECT_THROW(output_tensors(empty), Error);
}

TEST(GraphRecorder, ACallThatThrowsIsClosedAsAborted) {
  const auto ops = operations(captured([](Recorder& recorder) {
    EXPECT_THROW(recorder.call("bad", {}, [] { throw Error("no room"); }), Error);
    scale(recorder, tile(1));
  }));
  EXPECT_EQ(ops.at(0).abort_reason, "no room");
  EXPECT_EQ(ops.at(1).call.level, 1);
  EXPECT_EQ(ops.at(1).abort_reason, std::nullopt);
}

TEST(GraphBuilder, TimesJoinBySerialAndElseByOpId) {
  Builder builder;
  for (const auto& [id, serial] : {std::pair{0U, 1U}, {0U, 2U}, {7U, 0U}, {0U, 0U}}) {
    builder.add({.type = Type::kBegin, .name = "f"});
    builder.add({.type = Type::kLaunch, .depth = 1, .op_id = OpId{id}, .serial = serial});
    builder.add({.type = Type::kEnd, .name = "f"});
  }
  builder.end();
  builder.add_times(
      {{1, OpId{0}, 10}, {2, OpId{0}, 20}, {3, OpId{7}, 30}, {4, OpId{7}, 40}, {5, OpId{0}, 50}});
  EXPECT_EQ(render_call_trace(builder.take_graph()),
            "f (op 0, 10 ns)\nf (op 0, 20 ns)\nf (op 7, 70 ns in 2 runs)\nf (op 0)\n");
}

TEST(GraphBuilder, LosingAnyEventLeavesEveryCallClosed) {
  std::vector<GraphEvent> events;
  Recorder recorder;
  recorder.stream_to([&](const GraphEvent& event) { events.push_back(event); });
  scale(recorder, scale(recorder, tile(1)));
  ASSERT_EQ(events.size(), 10);
  for (const GraphEvent& lost : events) {
    Builder builder;
    for (const GraphEvent& event : events) {
      if (&event != &lost) builder.add(event);
    }
    builder.end();
    const std::vector<Call> calls = calls_of(from_json(to_json(builder.take_graph())));
    EXPECT_EQ(calls.size(), lost.type == Type::kBegin ? 3 : 4);
    for (const Call& call : calls) EXPECT_TRUE(call.end && call.level <= 2);
  }
}

TEST(GraphOutput, HostileNamesStayOnTheirLineAndInsideTheirQuotes) {
  const std::string name = "a\"];\n\x1b[2J&lt;\xff\\";
  const Graph graph = captured([&](Recorder& recorder) { recorder.call(name, {{name, name}}, [] {}); });
  EXPECT_THAT(render_dot(graph), HasSubstr("n1 [label=\"a\\\"];\\\\n\\\\x1b[2J&amp;lt;\\\\xff\\\\\"];\n"));
  EXPECT_EQ(from_json(to_json(graph))[1].name(), "a\"];\n\x1b[2J&lt;\xef\xbf\xbd\\");
  for (const std::string& text :
       {render_overview(graph), render_operations(graph), render_listing(graph), render_levels(graph, 1)}) {
    EXPECT_THAT(text, HasSubstr("a\"];\\n\\x1b"));
    EXPECT_EQ(text.find('\x1b'), std::string::npos);
  }
}

}  // namespace opstamp::graph
