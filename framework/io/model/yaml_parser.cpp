#include "framework/io/model/yaml_parser.hpp"

#include "framework/io/encoding.hpp"
#include "framework/io/model/limits.hpp"
#include "framework/io/model/quoting.hpp"
#include "framework/io/model/source_text.hpp"
#include "framework/io/model/syntax_errors.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <memory_resource>
#include <sstream>
#include <unordered_map>

namespace nef::reader {
namespace {

using NodeKind = YamlNode::NodeKind;

/// Builds the tree from yaml-cpp's events. YAML::Node is unsuitable: it keeps duplicate keys,
/// ignores merge keys and allows recursive aliases.
class TreeBuilder final : public YAML::EventHandler {
public:
  TreeBuilder(const SourceText& source, const YamlFile& file, std::deque<YamlNode>& nodes,
              DiagnosticList& diagnostics)
      : source_(source), file_(file), nodes_(nodes), diagnostics_(diagnostics) {}

  const YamlNode& parse() {
    // yaml-cpp would scan all the brackets of a line before it reported the first.
    if (const auto offset = find_depth_overflow(source_.get_text())) {
      YAML::Mark mark;
      mark.pos = static_cast<int>(*offset);
      check_depth(limits::max_yaml_depth + 1, mark);
    }
    // yaml-cpp notices an unclosed quote only if the text does not end with a line break.
    std::istringstream stream(source_.get_text() + "\n#");
    try {
      YAML::Parser parser(stream);
      // A stray comma yields empty documents indefinitely. OnDocumentStart detects that, and
      // throws.
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::Exception& error) {
      throw translate_exception(error);
    }
    return root_ != nullptr ? *root_ : make_node(NodeKind::empty, YAML::Mark());
  }

  /// Returns whether a comma inside parentheses truncated a value, as in `{output: max(t, 1)}`.
  bool has_truncated_value() const { return has_truncated_value_; }

private:
  /// A finished node, and its size once aliases are expanded.
  struct Value {
    const YamlNode* node = nullptr;
    Index size = 1;
    Index depth = 0;
  };

  struct Collection {
    YamlNode* node = nullptr;
    YAML::anchor_t anchor = YAML::NullAnchor;
    bool is_flow = false;
    std::size_t first_child = 0;
    Value value{};
  };

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (mark.pos == document_start_) {
      throw make_node(NodeKind::empty, mark)
          .make_error(ErrorCode::syntax, "unexpected comma in YAML; remove the comma");
    }
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    YamlNode& node = make_node(NodeKind::empty, mark);
    const std::string_view remaining =
        std::string_view(source_.get_text()).substr(get_offset(mark));
    const auto starts_with_token = [&](const char* token) { return remaining.starts_with(token); };
    const auto null_tokens = {"null", "Null", "NULL", "~"};
    const YamlNode* key = get_pending_key();
    // yaml-cpp gives a blank value the mark of the next token.
    const bool belongs_to_next_entry =
        key != nullptr && node.line > key->line && node.column <= key->column;
    if (std::ranges::any_of(null_tokens, starts_with_token) && !belongs_to_next_entry) {
      node.text = "null";
    } else if (key != nullptr) {
      node.line = key->line;
      node.column = key->column;
    }
    finish_node(node, anchor, {});
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    YamlNode& node = make_node(NodeKind::scalar, mark, tag);
    node.text = text;
    if (!is_utf8(text)) {
      throw node.make_error(ErrorCode::invalid_file,
                            "this text is not valid UTF-8; save the file as UTF-8");
    }
    const bool is_plain_flow_scalar =
        tag == "?" && !collection_stack_.empty() && collection_stack_.back().is_flow;
    has_truncated_value_ |=
        is_plain_flow_scalar && std::ranges::count(text, '(') > std::ranges::count(text, ')');
    finish_node(node, anchor, {});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw make_node(NodeKind::empty, mark)
          .make_error(ErrorCode::cycle, "an alias cannot appear inside its own anchor");
    }
    aliased_value_count_ += found->second.size;
    if (aliased_value_count_ > limits::max_aliased_values) {
      throw make_node(NodeKind::empty, mark)
          .make_error(
              ErrorCode::limit_exceeded,
              fmt::format("alias expansion exceeds the limit of {} values; use params and repeat",
                          limits::max_aliased_values));
    }
    check_depth(found->second.depth, mark);
    add_value(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    check_depth(1, mark);
    begin_collection(make_node(NodeKind::list, mark, tag), anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    check_depth(1, mark);
    begin_collection(make_node(NodeKind::map, mark, tag), anchor, style);
  }
  void OnSequenceEnd() override { end_collection(); }
  void OnMapEnd() override { end_collection(); }

  std::size_t get_offset(const YAML::Mark& mark) const {
    return std::min<std::size_t>(std::max(mark.pos, 0), source_.get_text().size());
  }

  /// Returns the key whose value is expected next, or null.
  const YamlNode* get_pending_key() const {
    const bool in_map = !collection_stack_.empty() && collection_stack_.back().node->is_map();
    return in_map && (children_.size() - collection_stack_.back().first_child) % 2 == 1
               ? children_.back()
               : nullptr;
  }

  YamlNode& make_node(NodeKind kind, const YAML::Mark& mark, std::string_view tag = {}) {
    const std::size_t offset = get_offset(mark);
    YamlNode& node = nodes_.emplace_back(YamlNode{.kind = kind,
                                                  .line = source_.get_line_number(offset),
                                                  .column = source_.get_column_number(offset),
                                                  .file = &file_});
    if (tag.size() > 1 && !is_core_tag(tag)) {
      diagnostics_.add(
          node.make_error(ErrorCode::unsupported,
                          fmt::format("the YAML tag '{}' is not supported; remove the tag", tag)));
    }
    return node;
  }

  static bool is_core_tag(std::string_view tag) {
    constexpr std::string_view prefix = "tag:yaml.org,2002:";
    const auto matches_tag = [&](const char* name) { return tag.substr(prefix.size()) == name; };
    const auto names = {"str", "int", "float", "bool", "null", "seq", "map", "merge"};
    return tag.starts_with(prefix) && std::ranges::any_of(names, matches_tag);
  }

  void check_depth(Index added_depth, const YAML::Mark& mark) {
    if (std::ssize(collection_stack_) + added_depth > limits::max_yaml_depth) {
      throw make_node(NodeKind::empty, mark)
          .make_error(ErrorCode::limit_exceeded,
                      fmt::format("the nesting of lists and maps exceeds the limit of {} levels",
                                  limits::max_yaml_depth));
    }
  }

  void begin_collection(YamlNode& node, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    collection_stack_.push_back(
        {&node, anchor, style == YAML::EmitterStyle::Flow, children_.size()});
  }

  void end_collection() {
    const Collection collection = collection_stack_.back();
    collection_stack_.pop_back();
    const auto children = std::span(children_).subspan(collection.first_child);
    if (collection.node->is_list()) {
      collection.node->items.assign(children.begin(), children.end());
    } else {
      fill_map(*collection.node, children);
    }
    children_.resize(collection.first_child);
    finish_node(*collection.node, collection.anchor, collection.value);
  }

  void finish_node(YamlNode& node, YAML::anchor_t anchor, Value value) {
    value.node = &node;
    if (anchor != YAML::NullAnchor) {
      node.has_anchor = true;
      anchors_[anchor] = value;
    }
    add_value(value);
  }

  void add_value(const Value& value) {
    if (!collection_stack_.empty()) {
      Value& parent = collection_stack_.back().value;
      parent.size += value.size;
      parent.depth = std::max(parent.depth, value.depth + 1);
      children_.push_back(value.node);
    } else if (root_ == nullptr || root_->kind == NodeKind::empty) {
      root_ = value.node;
    } else if (value.node->kind != NodeKind::empty) {
      throw value.node->make_error(
          ErrorCode::syntax, "a second YAML document starts here, but a model is one document; "
                             "remove the --- above, or correct the indentation");
    }
  }

  using Keys = std::pmr::unordered_map<std::string_view, const YamlNode*>;

  void fill_map(YamlNode& map, std::span<const YamlNode*> children) {
    std::array<std::byte, 1024> stack_buffer; // Avoids heap allocation for small maps.
    std::pmr::monotonic_buffer_resource memory(stack_buffer.data(), stack_buffer.size());
    Keys keys(&memory);
    std::vector<const YamlNode*> merge_sources;
    map.entries.reserve(children.size() / 2);
    for (std::size_t index = 0; index + 1 < children.size(); index += 2) {
      const YamlNode& key = *children[index];
      const YamlNode& value = *children[index + 1];
      if (!key.is_scalar()) {
        diagnostics_.add(key.make_type_error("a key", "text"));
      } else if (key.text == "<<" && value.is_list()) {
        merge_sources.insert(merge_sources.end(), value.items.begin(), value.items.end());
      } else if (key.text == "<<") {
        merge_sources.push_back(&value);
      } else if (const auto [first, inserted] = keys.emplace(key.text, &key); inserted) {
        map.entries.push_back({&key, &value});
      } else {
        diagnostics_.add(
            key.make_error(ErrorCode::duplicate_name,
                           fmt::format("duplicate key '{}', first defined on line {}; remove or "
                                       "rename one of them",
                                       key.text, first->second->line),
                           key.text));
      }
    }
    for (const YamlNode* other : merge_sources) {
      merge_map(*other, map, keys);
    }
  }

  void merge_map(const YamlNode& other, YamlNode& map, Keys& keys) {
    if (!other.is_map()) {
      diagnostics_.add(other.make_type_error("<<", "a map or a list of maps"));
    }
    for (const YamlEntry& entry : other.entries) {
      if (keys.emplace(entry.key->text, entry.key).second) {
        map.entries.push_back(entry);
      }
    }
  }

  ModelError translate_exception(const YAML::Exception& error) {
    const YamlNode* last_node = nodes_.empty() ? nullptr : &nodes_.back();
    const YamlNode* flow_node = !collection_stack_.empty() && collection_stack_.back().is_flow
                                    ? collection_stack_.back().node
                                    : nullptr;
    return make_syntax_error(error.msg, source_, make_node(NodeKind::empty, error.mark), last_node,
                             flow_node);
  }

  const SourceText& source_;
  const YamlFile& file_;
  std::deque<YamlNode>& nodes_;
  DiagnosticList& diagnostics_;
  const YamlNode* root_ = nullptr;
  std::vector<Collection> collection_stack_;
  /// The children of all open collections, outermost first.
  std::vector<const YamlNode*> children_;
  std::unordered_map<YAML::anchor_t, Value> anchors_;
  Index aliased_value_count_ = 0;
  int document_start_ = -1;
  bool has_truncated_value_ = false;
};

} // namespace

const YamlNode& parse_yaml(std::string_view bytes, const YamlFile& file,
                           std::deque<YamlNode>& nodes, DiagnosticList& diagnostics) {
  const SourceText source =
      YamlNode{.file = &file}.with_error_location([&] { return SourceText(bytes); });
  DiagnosticList parse_diagnostics;
  TreeBuilder builder(source, file, nodes, parse_diagnostics);
  const YamlNode* root = nullptr;
  parse_diagnostics.try_action([&] { root = &builder.parse(); });

  const bool may_lack_quotes = root == nullptr || builder.has_truncated_value();
  const auto unquoted_spans =
      may_lack_quotes ? find_unquoted_values(source.get_text()) : std::vector<TextSpan>();
  if (!unquoted_spans.empty()) {
    // Parse again with the quotes inserted, to report the file's other errors too.
    report_missing_quotes(source, file, unquoted_spans, diagnostics);
    const SourceText repaired_source(
        insert_quotes(source.get_text(), {0, source.get_text().size()}, unquoted_spans));
    nodes.clear();
    return TreeBuilder(repaired_source, file, nodes, diagnostics).parse();
  }
  if (root == nullptr) {
    parse_diagnostics.throw_if_any();
  }
  diagnostics.try_action([&] { parse_diagnostics.throw_if_any(); });
  return *root;
}

} // namespace nef::reader
