#include "tests/unit/io/model_file/yaml_helpers.hpp"

#include <fmt/core.h>

#include <locale>

namespace nef::test {
namespace {

std::string encode_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t code_unit : u"\uFEFF" + std::u16string(text)) {
    bytes += static_cast<char>(big_endian ? code_unit >> 8 : code_unit & 0xFF);
    bytes += static_cast<char>(big_endian ? code_unit & 0xFF : code_unit >> 8);
  }
  return bytes;
}

TEST(YamlTest, AcceptsEveryEncodingAndLineEnding) {
  const std::u16string utf16_text =
      u"params:\r\n  τ: 2\r\nnodes:\r\n  入力𝛼:\r\n    output: 3*τ\r\n";
  for (const std::string& bytes :
       {std::string("params:\n  τ: 2\nnodes:\n  入力𝛼:\n    output: 3*τ"),
        std::string("\xEF\xBB\xBFparams:\r\n  τ: 2\r\nnodes:\r\n  入力𝛼:\r\n    output: 3*τ\r\n"),
        std::string("params:\r  τ: 2\rnodes:\r  入力𝛼:\r    output: 3*τ\r"),
        std::string(
            "%YAML 1.2\n---\nparams: {τ: 2} # caf\xE9\nnodes: {入力𝛼: {output: 3*τ}}\n---\n"),
        std::string(R"({"params": {"τ": 2}, "nodes": {"入力𝛼": {"output": "3*τ"}}})"),
        encode_utf16(utf16_text, false), encode_utf16(utf16_text, true)}) {
    EXPECT_EQ(get_node_constant(parse_yaml_graph(bytes), "入力𝛼"), DoubleValues{6});
  }
}

TEST(YamlTest, RejectsInvalidEncoding) {
  EXPECT_THAT(capture_single_yaml_error(std::string("n\0o\0", 4)),
              AllOf(HasSubstr("save the file as UTF-8"), HasSubstr("[invalid_file]")));
  EXPECT_THAT(capture_single_yaml_error("nodes: {caf\xE9: {output: 1}}"),
              AllOf(HasSubstr("1:9: this text is not valid"), HasSubstr("[invalid_file]")));
}

TEST(YamlTest, CountsColumnsInCodePoints) {
  EXPECT_THAT(capture_single_yaml_error("nodes: {入力: {output: 1, size: 1}}"),
              StartsWith("m.yaml:1:25: 入力: "));
  EXPECT_THAT(capture_single_yaml_error(encode_utf16(u"time: 1\r\ndt: -1\r\n", false)),
              StartsWith("m.yaml:2:5: dt must"));
}

TEST(YamlTest, ParsesYaml12Numbers) {
  EXPECT_EQ(
      parse_node_constant(R"([1e-3, "2.5", '7', 010, 0x1F, 0o17, +3, .5, 5., -1E2, !!float 4])"),
      (DoubleValues{0.001, 2.5, 7, 10, 31, 15, 3, 0.5, 5, -100, 4}));
  EXPECT_EQ(parse_node_constant("[y, n, no, on]", "{y: 1, n: 2, no: 3, on: 4}"),
            (DoubleValues{1, 2, 3, 4}));
  EXPECT_EQ(parse_yaml_graph("ensembles: {a: {n_neurons: 1e2, dimensions: '2'}}").n_neurons(), 100);
}

TEST(YamlTest, AcceptsNullSpellingsAndRejectsEmptyValue) {
  const auto make_model_yaml = [](const std::string& synapse) {
    return "nodes: {a: {output: 1}, b: {size_in: 1}}\nprobes:\nconnections:\n- pre: a\n  "
           "synapse: " +
           synapse + "\n  post: b";
  };
  for (const char* spelling : {"none", "None", "null", "NULL", "~", "'none'", "\n    null"}) {
    EXPECT_FALSE(parse_yaml_graph(make_model_yaml(spelling)).connections[0].options.synapse)
        << spelling;
  }
  EXPECT_THAT(capture_single_yaml_error(make_model_yaml("")),
              StartsWith("m.yaml:5:3: a->b: synapse has no value"));
}

TEST(YamlTest, IgnoresGlobalLocale) {
  struct DecimalCommaFacet : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale previous_locale =
      std::locale::global(std::locale(std::locale(), new DecimalCommaFacet));
  const Graph graph = parse_yaml_graph("nodes: {'a{1000}': {output: [1.125, 2*0.25]}}");
  std::locale::global(previous_locale);
  EXPECT_EQ(get_node_constant(graph, "a1000"), (DoubleValues{1.125, 0.5}));
}

TEST(YamlTest, MergePrefersExplicitKeysThenEarlierMaps) {
  const Graph graph = parse_yaml_graph(R"(
params: {wide: &wide {dimensions: 3, radius: 4}}
ensembles:
  a: &small {n_neurons: 10, dimensions: 1}
  b: {n_neurons: 20, <<: *small}
  c: {<<: [*wide, *small]}
  d: *small
)");
  const auto get_ensemble_sizes = [&](int id) {
    const EnsembleData& ensemble = graph.ensembles[id];
    return std::tuple(ensemble.n_neurons, ensemble.dimensions, *ensemble.options.radius);
  };
  EXPECT_EQ(get_ensemble_sizes(1), std::tuple(20, 1, 1.0));
  EXPECT_EQ(get_ensemble_sizes(2), std::tuple(10, 3, 4.0));
  EXPECT_EQ(get_ensemble_sizes(3), std::tuple(10, 1, 1.0));
}

TEST(YamlTest, ReportsCauseOfMalformedDocument) {
  const ErrorTestCase cases[] = {
      {"time: 1\ndt: 1\ntime: 2\n", "3:1: duplicate key 'time', first defined on line 1",
       "[duplicate_name]"},
      {"nodes:\n\ta: {output: 1}\n", "does not allow tabs", "[syntax]"},
      {"nodes:\n  a:\n    output: 1\n\tlabel: b\n", "does not allow tabs", "[syntax]"},
      {"connections:\n\t- {pre: a, post: b}\n", "does not allow tabs", "[syntax]"},
      {"nodes:\n  a: {output: 1\n  b: {output: 2}\n", "'}' that closes the map from line 2",
       "[syntax]"},
      {"nodes:\n  a:\n    output: 1\n    label: \"open\nprobes: {p: a}\n", "never closed",
       "[syntax]"},
      {"nodes:\n    a: {output: 1}\n  b: {output: 2}\n", "3:3: this is not valid YAML", "[syntax]"},
      {"time: 1\n---\ntime: 2\n", "3:1: a second YAML document", "[syntax]"},
      {"time: *late\n", "no anchor of this name", "[unknown_name]"},
      {"params: &self {a: *self}\n", "inside its own anchor", "[cycle]"},
      {"time: !!python/object/apply:print 1\n", "python/object/apply:print' is not supported",
       "[unsupported]"},
      {"nodes: {<<: 3}\n", "<< must be a map", "[invalid_type]"},
      {"nodes: {a: {output: {file: \"C:\\data\\w.csv\"}}}\n", "use single quotes", "[syntax]"},
      {"nodes: {a: {output: 1, size_out:1}}\n", "write 'size_out: 1'", "[unknown_name]"},
      {"```yaml\ntime: 1\n```\n", "Markdown fence", "[syntax]"},
      {"time:\u00A01\ndt: 1\n", "line 1 has a no-break space", "[syntax]"},
      {"nodes:\n\u00A0\u00A0a: {output: 1}\n", "no-break space", "[unknown_name]"},
      {"time:\n\ndt: 1\n", "1:1: time has no value", "[missing_value]"},
      {"nodes: {'': {output: 1}}", "cannot be empty", "[invalid_value]"},
      {",", "comma", "[syntax]"},
      {"# nothing\n", "this file is empty", "[invalid_type]"},
      {"- a\n", "this file is a list", "[invalid_type]"}};
  for (const auto& [yaml, expected_message, expected_code] : cases) {
    EXPECT_THAT(capture_single_yaml_error(yaml),
                AllOf(HasSubstr(expected_message), HasSubstr(expected_code)))
        << yaml;
  }
}

TEST(YamlTest, SuggestsCorrectedLineForMissingQuotes) {
  const std::string yaml_prefix = "nodes:\n  a: {output: [1, 2]}\n  b0: {size_in: 1}\n";
  const std::pair<const char*, const char*> cases[] = {
      {"connections:\n  - {pre: a[0], post: b0}", R"(- {pre: "a[0]", post: b0})"},
      {"connections: [{pre: a[[1]], post: b0[0:1]}]", R"([{pre: "a[[1]]", post: "b0[0:1]"}])"},
      {"connections:\n- {repeat: {i: 1}, pre: a[i],\n   post: b0}", R"(pre: "a[i]",)"},
      {"probes: {p: {repeat: {i: 1}, target: b{i}}}", R"({repeat: {i: 1}, target: "b{i}"}})"},
      {"  c: {output: max(t, 0.5)} # it's [odd", R"x(c: {output: "max(t, 0.5)"} # it's [odd)x"},
      {"  c: {output: [min(t, 1), 2]}", R"x(c: {output: ["min(t, 1)", 2]})x"},
      {"  c:\n    output: [1, 0] if t < 1 else [0, 1]", R"("[1, 0] if t < 1 else [0, 1]")"},
      {"  c: {output: [1, 2]*t}", R"(c: {output: "[1, 2]*t"})"},
      {"  {i}_in: {repeat: {i: 2}, output: i}", R"("{i}_in": {repeat: {i: 2}, output: i})"}};
  for (const auto& [yaml, expected_suggestion] : cases) {
    EXPECT_THAT(
        capture_single_yaml_error(yaml_prefix + yaml + "\n"),
        AllOf(HasSubstr("needs quotes"), HasSubstr(expected_suggestion), HasSubstr("[syntax]")));
  }
}

TEST(YamlTest, RecoversFromMissingQuotesWithoutFalsePositives) {
  EXPECT_THAT(capture_yaml_errors(R"(nodes:
  a:
    label: "{b[0], c"
    output: >
      [1, 2] * t
  b: {output: max(t, 1), lable: b}
probes: {first: a[0]}
)"),
              ElementsAre(StartsWith("m.yaml:6:15: max(t, 1) needs quotes"),
                          HasSubstr("did you mean 'label'"),
                          StartsWith("m.yaml:7:17: a[0] needs quotes")));
}

TEST(ModelFileLimitsTest, RejectsExcessiveNesting) {
  EXPECT_THAT(capture_single_yaml_error("time: " + repeat_text("[", 100'000)),
              AllOf(HasSubstr("limit of 200 levels"), HasSubstr("[limit_exceeded]")));
  EXPECT_EQ(parse_yaml_graph(repeat_text("# [0, 1)\n", 300) + "time: 2").settings.time, 2);
  std::string alias_chain_yaml = "params:\n  a0: &a0 [1]\n";
  for (int level = 1; level < 300; ++level) {
    alias_chain_yaml += fmt::format("  a{0}: &a{0} [*a{1}]\n", level, level - 1);
  }
  EXPECT_THAT(capture_single_yaml_error(alias_chain_yaml),
              AllOf(HasSubstr("limit of 200 levels"), HasSubstr("[limit_exceeded]")));
  const auto make_nested_yaml = [](int depth) {
    return repeat_text("networks: {a: {", depth) + repeat_text("}}", depth);
  };
  EXPECT_EQ(parse_yaml_graph(make_nested_yaml(64)).networks.size(), 65U);
  EXPECT_THAT(capture_single_yaml_error(make_nested_yaml(65)),
              AllOf(HasSubstr("limit of 64 levels"), HasSubstr("[limit_exceeded]")));
}

TEST(ModelFileLimitsTest, RejectsExcessiveAliasExpansion) {
  std::string yaml = "params:\n  a0: &a0 [1, 1]\n";
  for (int level = 1; level < 40; ++level) {
    yaml += fmt::format("  a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  EXPECT_THAT(capture_single_yaml_error(yaml),
              AllOf(HasSubstr("alias expansion exceeds the limit"), HasSubstr("[limit_exceeded]")));
}

TEST(ModelFileLimitsTest, CountsRepeatsBeforeCreatingObjects) {
  const auto make_nodes_yaml = [](const char* repeat) {
    return fmt::format("nodes: {{'a{{i}}': {{repeat: {}, output: 1}}}}", repeat);
  };
  EXPECT_THAT(capture_single_yaml_error(make_nodes_yaml("{i: 1e12}")),
              AllOf(HasSubstr("limit of 2000000 objects"), HasSubstr("[limit_exceeded]")));
  EXPECT_THAT(capture_single_yaml_error(make_nodes_yaml("{i: 1e4, j: 1e4}")),
              AllOf(HasSubstr("limit of 2000000 objects"), HasSubstr("[limit_exceeded]")));
  EXPECT_THAT(capture_single_yaml_error(make_nodes_yaml("{i: 1e9, j: 0}")),
              AllOf(HasSubstr("limit of 500000 iterations"), HasSubstr("[limit_exceeded]")));
  EXPECT_THAT(capture_single_yaml_error("networks: {'n{j}': {repeat: {j: 1e4}, " +
                                        make_nodes_yaml("{i: 1e4}") + "}}"),
              AllOf(HasSubstr("limit of 2000000 objects"), HasSubstr("[limit_exceeded]")));
  EXPECT_THAT(capture_single_yaml_error("networks: {'n{j}': {repeat: {j: 1e6}}}"),
              AllOf(HasSubstr("limit of 200000 networks"), HasSubstr("[limit_exceeded]")));
}

TEST(ModelFileLimitsTest, RejectsOversizedArraysAndParamChains) {
  EXPECT_THAT(capture_single_yaml_error("params: {w: {shape: [1e6, 1e6], formula: i}}"),
              AllOf(HasSubstr("values, which exceeds the limit"), HasSubstr("[limit_exceeded]")));
  EXPECT_THAT(capture_single_yaml_error(
                  "params: {w: {shape: [1e9, 1e9, 1e9], type: Gaussian, mean: 0, std: 1}}"),
              AllOf(HasSubstr("values, which exceeds the limit"), HasSubstr("[limit_exceeded]")));
  const auto make_doubling_yaml = [](const std::string& first_value, const char* line_format) {
    std::string yaml = "params:\n  a0: &a0 " + first_value + "\n";
    for (int level = 1; level < 20; ++level) {
      yaml += fmt::format(fmt::runtime(line_format), level, level - 1);
    }
    return yaml;
  };
  EXPECT_THAT(capture_single_yaml_error(
                  make_doubling_yaml("{shape: 64, formula: i}", "  a{0}: [a{1}, a{1}]\n")),
              AllOf(HasSubstr("exceeds the limit of 16777216"), HasSubstr("[limit_exceeded]")));
  EXPECT_THAT(
      capture_single_yaml_error(
          make_doubling_yaml("t + 1000000000000000000", "  a{0}: &a{0} [*a{1}, *a{1}]\n")),
      AllOf(HasSubstr("exceeds the limit of 1000000 bytes"), HasSubstr("[limit_exceeded]")));
  const auto make_param_chain = [](int length) {
    std::string params = "{p0: 0";
    for (int index = 1; index < length; ++index) {
      params += fmt::format(", p{}: p{} + 1", index, index - 1);
    }
    return params + "}";
  };
  EXPECT_EQ(parse_node_constant("p499", make_param_chain(500)), DoubleValues{499});
  EXPECT_THAT(capture_single_yaml_error("params: " + make_param_chain(501) + "\ntime: p500"),
              AllOf(HasSubstr("limit of 500"), HasSubstr("[limit_exceeded]")));
}

TEST(ModelFileLimitsTest, StopsAfterMaxDiagnosticCount) {
  const auto error_texts =
      capture_yaml_errors("connections:\n" + repeat_text("- {pre: a, post: b}\n", 1000));
  ASSERT_EQ(error_texts.size(), 101U);
  EXPECT_EQ(error_texts.back(), "stopped after 100 errors [limit_exceeded]");
}

} // namespace
} // namespace nef::test
