#include "framework/frontends/cli/pages/envelope.hpp"
#include "tests/unit/frontends/command_line/command_test.hpp"

#include <cmath>

namespace nef::test {
namespace {

using cli::Envelope;
using cli::SpanStatistics;
using testing::EndsWith;

Index count_occurrences(const std::string& text, const std::string& substring) {
  Index count = 0;
  for (std::size_t offset = text.find(substring); offset != std::string::npos;
       offset = text.find(substring, offset + 1)) {
    ++count;
  }
  return count;
}

TEST(EnvelopeTest, KeepsAllSamplesUpToMaxSpans) {
  Envelope envelope({.max_spans = 4});
  for (const double time : {1, 2, 3, 4}) {
    envelope.add(time, std::vector{-time});
  }
  EXPECT_THAT(envelope.make_series(0).x, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(envelope.make_series(0).y, ElementsAre(-1, -2, -3, -4));
}

TEST(EnvelopeTest, PreservesPeakValuesAndTimes) {
  Envelope envelope({.max_spans = 16});
  for (Index step = 0; step < 10'000; ++step) {
    const auto time = static_cast<double>(step);
    envelope.add(time, std::vector{step == 4321 ? 9 : step == 4322 ? -7 : std::sin(time)});
  }
  const Series trace = envelope.make_series(0);
  EXPECT_LE(trace.x.size(), 32U);
  EXPECT_TRUE(std::ranges::is_sorted(trace.x));
  EXPECT_EQ(trace.x.at(std::ranges::find(trace.y, 9) - trace.y.begin()), 4321);
  EXPECT_EQ(trace.x.at(std::ranges::find(trace.y, -7) - trace.y.begin()), 4322);
}

TEST(EnvelopeTest, PoolsOrStridesAdjacentChannels) {
  Envelope pooled({.channel_count = 2, .stride = 2, .pool_size = 2});
  Envelope strided({.channel_count = 2, .stride = 2});
  for (const double time : {1, 2, 3}) {
    pooled.add(time, std::vector{time, -10 * time, 100 * time});
    strided.add(time, std::vector{time, -10 * time, 100 * time});
  }
  EXPECT_EQ(pooled.make_table(&SpanStatistics::get_peak), (Array{{-20, -30}, {200, 300}}));
  EXPECT_EQ(strided.make_table(&SpanStatistics::get_mean), (Array{{1.5, 3}, {150, 300}}));
}

TEST(EnvelopeTest, ComputesPeakOfEachMatrixBlock) {
  const Array matrix{{1, -5, 2}, {3, 4, 0}, {0, 6, -7}};
  EXPECT_EQ(cli::compute_block_peaks(matrix.matrix(), 2), (Array{{-5, 2}, {6, -7}}));
}

class PageTest : public CommandTest {
protected:
  PageTest() {
    write("all.yaml", R"(
time: 0.3
nodes:
  '<b>"&lt;<script>': {output: 3}
  big: {output: 3}
  wide: {output: {type: WhiteNoise}, size_out: 300}
ensembles:
  a: {n_neurons: 130, dimensions: 1}
  b: {n_neurons: 20, dimensions: 2}
connections:
  - {pre: big, post: a}
  - {pre: a, post: b, function: "[x, x**2]", name: learned, learning_rule_type: PES}
  - {pre: b, post: learned.learning_rule}
probes:
  <i>: {target: b, synapse: 0.01}
  spikes: a.neurons
  wide: wide
  weights: {target: learned, attr: weights}
  never: {target: big, sample_every: 10}
)");
    write("trainable.yaml", R"(
nodes: {in: {output: sin(40*t)}, out: {size_in: 1}}
connections: [{pre: in, post: out, transform: [[0.1]], synapse: none, trainable: true}]
probes: {in: in, out: out}
train: {loss: {output: out, target: in}, steps: 20, trials: 30, test_trials: 2}
)");
  }

  std::string generate_report_page(const std::string& command, int expected_status = 0) const {
    run_and_get_stderr(command + " --report page.html", expected_status);
    return read("page.html");
  }

  /// Returns the title of page.html after Chromium has rendered the page and run `script`.
  std::string get_title_after_script(const std::string& script) const {
    write("scripted.html", read("page.html") + "<script>" + script + "</script>");
    return run("chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
               "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "
               "--window-size=1300,900 --dump-dom scripted.html | sed -n "
               "'s/^<title>\\(.*\\)<.*/\\1/p'")
        .out;
  }
};

TEST_F(PageTest, ContainsAllRunSections) {
  EXPECT_THAT(generate_report_page("nefsim run all.yaml"),
              AllOf(HasSubstr(">spikes of a, one neuron in 3"), HasSubstr(">output of wide"),
                    HasSubstr("weights at 0.3 s"), HasSubstr("The probe never recorded no samples"),
                    HasSubstr("Weights at the end"), HasSubstr("from 2 of 2 ensembles"),
                    HasSubstr("<td>b-&#62;learned.learning_rule"), HasSubstr("exceeded radius = 1"),
                    Not(HasSubstr("<b>")), Not(HasSubstr("<i>"))));
}

TEST_F(PageTest, PrintsReportPathWithoutChangingOtherOutput) {
  EXPECT_THAT(run_and_get_stdout("nefsim run clock.yaml --report page.html"),
              EndsWith(" page.html\n"));
  EXPECT_EQ(run_and_get_stdout("nefsim run clock.yaml --out - --report page.html"),
            run_and_get_stdout("nefsim run clock.yaml --out -"));
  EXPECT_THAT(run_and_get_stdout("nefsim run clock.yaml --report -"),
              AllOf(StartsWith("<!DOCTYPE"), EndsWith("</html>\n"),
                    HasSubstr(R"("x":[0.25,0.5,0.75,1.0],"y":[0.5,1.0,1.5,2.0])")));
  EXPECT_THAT(run_expecting_rejection("nefsim run clock.yaml --report clock.yaml"),
              reports_error(ErrorCode::invalid_output, "must end in .html"));
  EXPECT_THAT(run_expecting_rejection("nefsim run clock.yaml --report missing/page.html"),
              reports_error(ErrorCode::invalid_output, "--report"));
}

TEST_F(PageTest, BoundsSizeAndPreservesSingleStepOutlier) {
  write("long.yaml", "{time: 1000, probes: {p: n},\n"
                     " nodes: {n: {output: '12345 if abs(t - 777.777) < dt/2 else sin(t)'}}}");
  const std::string page = generate_report_page("nefsim run long.yaml");
  EXPECT_THAT(page, AllOf(HasSubstr(",777.777,"), HasSubstr(",12345.0,")));
  EXPECT_LT(page.size(), 500'000U);
}

TEST_F(PageTest, ContainsErrorOfFailedRun) {
  write("nan.yaml", "{nodes: {n: {output: sqrt(0.1 - t)}}, probes: {p: n}}");
  EXPECT_THAT(generate_report_page("nefsim run nan.yaml", 2),
              AllOf(HasSubstr("<p class=\"warning\">"), HasSubstr("p: output of n")));
}

TEST_F(PageTest, GroupsRepeatedEnsemblesInDiagram) {
  write("many.yaml", R"(
time: 0
defaults: {ensemble: {neuron_type: Direct}}
ensembles: {"ring{i}": {repeat: {i: 1000}, n_neurons: 1, dimensions: 1}}
networks: {array: {type: EnsembleArray, n_neurons: 1, n_ensembles: 1000}}
connections:
  - {repeat: {i: 1000}, pre: "ring{i}", post: "array.input[i]"}
)");
  const std::string page = generate_report_page("nefsim run many.yaml");
  EXPECT_EQ(count_occurrences(page, "\"role\":"), 2);
  EXPECT_THAT(page, AllOf(HasSubstr("ring0 … ring999"), HasSubstr("×1,000")));
}

TEST_F(PageTest, ContainsTrainingLoss) {
  EXPECT_THAT(generate_report_page("nefsim train trainable.yaml"),
              AllOf(HasSubstr("Trained on 30 trials"), HasSubstr("Loss with Adam"),
                    HasSubstr("out/weights")));
}

TEST_F(PageTest, DotExpandsOnlyInlineNetworks) {
  write("nested.yaml", R"(
networks:
  own: {ensembles: {a: {n_neurons: 5, dimensions: 1}}}
  array: {type: EnsembleArray, n_neurons: 10, n_ensembles: 3}
connections: [{pre: own.a, post: "array.input[0]", function: x**2}]
)");
  const std::string dot = run_and_get_stdout("nefsim check nested.yaml --dot");
  EXPECT_THAT(dot, AllOf(StartsWith("digraph"), HasSubstr(R"(n0 [label="array\n30 neurons")"),
                         HasSubstr(R"(n1 [label="own.a\n5 LIF, 1-D")"),
                         HasSubstr(R"(n1 -> n0 [label="x**2"])")));
  EXPECT_EQ(count_occurrences(dot, "[label="), 3);
}

TEST_F(PageTest, DotKeepsConnectionsFromLibraryNetworkToItself) {
  write("loop.yaml", R"(
networks:
  outer:
    networks: {product: {type: Product, n_neurons: 10, dimensions: 1}}
    connections: [{pre: product.output, post: product.input_a}]
)");
  const std::string dot = run_and_get_stdout("nefsim check loop.yaml --dot");
  EXPECT_THAT(dot, HasSubstr(R"(n0 -> n0 [label=""])"));
  EXPECT_EQ(count_occurrences(dot, " -> "), 1);
}

TEST_F(PageTest, RasterScaleShowsFiringRate) {
  write("spikes.yaml", R"(
params: {height: 1, period: 0.001}
time: 4.097
ensembles:
  a: {n_neurons: 3, dimensions: 1, gain: 1, bias: [10, 40, 80],
      neuron_type: {type: SpikingRectifiedLinear, amplitude: height}}
probes: {spikes: {target: a.neurons, sample_every: period}}
)");
  const std::string page = generate_report_page("nefsim run spikes.yaml");
  const std::string prefix = R"js("label":"Mean rate (Hz)","log":false,"max":)js";
  ASSERT_THAT(page, HasSubstr(prefix));
  // One spike in the 0.25 s window is 4 Hz.
  EXPECT_NEAR(std::stod(page.substr(page.find(prefix) + prefix.size())), 80, 4);
  EXPECT_THAT(page, Not(HasSubstr("× amplitude")));
  EXPECT_THAT(generate_report_page("nefsim run spikes.yaml --set height=10"),
              AllOf(HasSubstr("Mean rate × amplitude (Hz)"), HasSubstr("\"Rate × amplitude\"")));
  EXPECT_THAT(generate_report_page("nefsim run spikes.yaml --set period=0.002 --time 9"),
              Not(HasSubstr("Mean rate")));
}

TEST_F(PageTest, LabelsErrorAtListedPointsAsTraining) {
  write("points.yaml", R"(
time: 0
ensembles:
  drawn: {n_neurons: 30, dimensions: 1}
  listed: {n_neurons: 30, dimensions: 1, eval_points: [[-0.5], [0.5]]}
probes: {drawn: drawn, listed: listed}
)");
  const std::string page = generate_report_page("nefsim run points.yaml");
  EXPECT_THAT(page, testing::ContainsRegex("drawn \\(probe\\)(<[^>]*>)+LstsqL2(<[^>]*>)+held-out"));
  EXPECT_THAT(page,
              testing::ContainsRegex("listed \\(probe\\)(<[^>]*>)+LstsqL2(<[^>]*>)+training"));
}

/// These tests require chromium and dot, which `tests/run.sh --full` installs.
class SlowPageTest : public PageTest {};

TEST_F(SlowPageTest, EscapesNamesForGraphviz) {
  EXPECT_THAT(run_and_get_stdout("nefsim check all.yaml --dot | dot -Tsvg"),
              HasSubstr(">&lt;b&gt;&quot;&amp;lt;&lt;script&gt;</text>"));
  write("slash.dot", Diagram{.boxes = {{"\\N", "ends in \\"}}}.to_dot());
  EXPECT_THAT(run_and_get_stdout("dot -Tsvg slash.dot"), HasSubstr(">\\N</text>"));
}

TEST_F(SlowPageTest, RendersEveryFigureInChromium) {
  for (const char* command : {"nefsim run all.yaml", "nefsim train trainable.yaml"}) {
    const Index figure_count = count_occurrences(generate_report_page(command), "<figure>");
    EXPECT_GE(figure_count, 3);
    EXPECT_EQ(
        get_title_after_script("document.title = document.querySelectorAll('[data-drawn]').length"),
        std::to_string(figure_count) + "\n");
  }
}

TEST_F(SlowPageTest, LabelsLogAxes) {
  Report("")
      .plots({{.x = {"Size"}, .y = {"Time", "ms", true}, .series = {{.x = {1, 2}, .y = {1, 50}}}}})
      .save(get_path("page.html"));
  EXPECT_EQ(get_title_after_script(R"js(
    const { x, y } = Chart.getChart(document.querySelector("canvas")).options.scales;
    document.title = `${x.title.text}; ${y.title.text}`;)js"),
            "Size; Time (ms), log scale\n");
}

TEST_F(SlowPageTest, SeparatesParallelArrows) {
  const Diagram diagram{
      .boxes = {{"a"}, {"b"}},
      .arrows = {{0, 1}, {0, 1, "learning", true}, {1, 1}, {1, 1, "learning", true}}};
  Report("").diagram(diagram).save(get_path("page.html"));
  EXPECT_EQ(get_title_after_script(R"js(
    const paths = [...document.querySelectorAll("svg path")].map((path) => path.getAttribute("d"));
    document.title = new Set(paths).size;)js"),
            "4\n");
}

TEST_F(SlowPageTest, RendersDisjointBoxesWithEscapedNames) {
  generate_report_page("nefsim run all.yaml");
  EXPECT_EQ(get_title_after_script(R"js(
    const boxes = [...document.querySelectorAll("svg rect")].map((box) => box.getBoundingClientRect());
    const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    document.title = [boxes.length,
      boxes.filter((a) => boxes.some((b) => a !== b && overlaps(a, b))).length,
      document.querySelector("svg .name").textContent === '<b>"&lt;<script>'];)js"),
            "10,0,true\n");
}

TEST_F(SlowPageTest, DragZoomsInAndDoubleClickResetsZoom) {
  generate_report_page("nefsim run all.yaml");
  EXPECT_EQ(get_title_after_script(R"js(
    document.title = [...document.querySelectorAll("canvas")].slice(0, 2).flatMap((canvas) => {
      const chart = Chart.getChart(canvas);
      const sendEvent = (type, time) => {
        const { left, top } = canvas.getBoundingClientRect();
        const clientX = left + chart.scales.x.getPixelForValue(time);
        canvas.dispatchEvent(new MouseEvent(type, { clientX, clientY: top + 100, bubbles: true }));
        return `${chart.scales.x.min.toFixed(2)}-${chart.scales.x.max.toFixed(2)}`;
      };
      return [sendEvent("mousedown", 0.1), sendEvent("mouseup", 0.2), sendEvent("dblclick", 0.15)];
    });)js"),
            "0.00-0.30,0.10-0.20,0.00-0.30,0.00-0.30,0.10-0.20,0.00-0.30\n");
}

} // namespace
} // namespace nef::test
