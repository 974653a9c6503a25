#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace nef::cli {
namespace {

using Entry = Catalogue::Entry;

struct FamilyHeading {
  Family family;
  std::string_view title;
};

constexpr std::array<FamilyHeading, 9> family_headings{{{Family::neuron_type, "Neuron types"},
                                                        {Family::solver, "Solvers"},
                                                        {Family::synapse, "Synapses"},
                                                        {Family::distribution, "Distributions"},
                                                        {Family::process, "Processes"},
                                                        {Family::transform, "Transforms"},
                                                        {Family::learning_rule, "Learning rules"},
                                                        {Family::network, "Networks"},
                                                        {Family::optimizer, "Optimizers"}}};

constexpr std::string_view page_introduction = R"(# Types

The types available to a model. In a model file, write the name alone (`LIFRate`), or a map of
`type` and any parameters (`{type: LIF, tau_rc: 0.03}`). Names ignore case and underscores.

This page is the output of `nefsim list --markdown`.
)";

/// Capitalizes `help`, unless it starts with an identifier, and ends it with a period. The
/// punctuation of plug-ins' help strings varies.
std::string format_sentence(std::string_view help) {
  std::string text(help);
  const bool starts_with_identifier = text.find('_') < text.find(' ');
  if (!text.empty() && !starts_with_identifier) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  }
  return text.empty() || text.ends_with('.') ? text : text + '.';
}

struct ParameterText {
  std::string name;
  std::string value;
  std::string range;
  std::string help;
  bool is_required = false;
};

std::vector<ParameterText> collect_parameter_texts(const Entry& entry) {
  std::vector<ParameterText> texts;
  entry.inspect([&](const Parameters& parameters) {
    for (const Parameter& parameter : parameters) {
      texts.push_back({.name = std::string(parameter.name),
                       .value = parameter.is_required ? "" : parameter.format_value(),
                       .range = parameter.format_range(),
                       .help = format_sentence(parameter.help),
                       .is_required = parameter.is_required});
    }
  });
  return texts;
}

std::string format_description(const Entry& entry) {
  const std::string text = format_sentence(entry.about.help);
  return entry.about.alias.empty() ? text
                                   : fmt::format("{} Also named {}.", text, entry.about.alias);
}

std::string format_brief_entry(const Entry& entry) {
  std::string signature;
  for (const ParameterText& parameter : collect_parameter_texts(entry)) {
    signature += (signature.empty() ? "" : ", ") + parameter.name;
    if (!parameter.is_required) {
      signature += parameter.value.empty() ? "?" : "=" + parameter.value;
    }
  }
  return fmt::format("  {}({})\n      {}\n", entry.about.name, signature,
                     format_description(entry));
}

std::string format_full_entry(const Entry& entry) {
  std::vector<std::vector<std::string>> rows;
  for (const ParameterText& parameter : collect_parameter_texts(entry)) {
    rows.push_back({parameter.name, parameter.is_required ? "required" : parameter.value,
                    parameter.range, parameter.help});
  }
  return fmt::format("\n  {}: {}\n{}", entry.about.name, format_description(entry),
                     format_table(rows, "llll", "    "));
}

std::string escape_characters(std::string_view text, std::string_view special_characters) {
  std::string escaped;
  for (const char character : text) {
    if (special_characters.contains(character)) {
      escaped += '\\';
    }
    escaped += character;
  }
  return escaped;
}

std::string escape_markdown(std::string_view text) { return escape_characters(text, "|*<"); }

std::string format_markdown_code(std::string_view text) {
  return text.empty() ? "" : "`" + escape_characters(text, "|") + "`";
}

std::string format_markdown_entry(const Entry& entry) {
  std::string rows;
  for (const ParameterText& parameter : collect_parameter_texts(entry)) {
    rows += fmt::format("| `{}` | {} | {} | {} |\n", parameter.name,
                        parameter.is_required ? "required" : format_markdown_code(parameter.value),
                        escape_markdown(parameter.range), escape_markdown(parameter.help));
  }
  return fmt::format(
      "\n### {}\n\n{}\n{}{}", entry.about.name, escape_markdown(format_description(entry)),
      rows.empty() ? "" : "\n| Parameter | Default | Range | Meaning |\n|---|---|---|---|\n", rows);
}

std::string normalize_name(std::string_view text) {
  std::string normalized;
  for (const unsigned char character : text) {
    if (std::isalpha(character) != 0) {
      normalized += static_cast<char>(std::tolower(character));
    }
  }
  return normalized;
}

/// Returns whether `name` identifies the family, as "neuron_type", "Neuron types" and "neurons" do.
bool matches_family(std::string_view name, const FamilyHeading& heading) {
  const std::string normalized_name = normalize_name(name);
  const std::string_view singular = get_family_name(heading.family);
  return normalized_name == normalize_name(heading.title) ||
         normalized_name == normalize_name(singular) ||
         normalized_name == normalize_name(singular.substr(0, singular.find(' '))) + "s";
}

std::vector<const Entry*> select_entries(const Catalogue& catalogue, const FamilyHeading& heading,
                                         std::string_view name) {
  std::vector<const Entry*> selected_entries;
  const bool select_all = name.empty() || matches_family(name, heading);
  const Entry* named_entry = catalogue.find(heading.family, name);
  for (const Entry& entry : catalogue.get_entries()) {
    if (entry.family == heading.family && (select_all || &entry == named_entry)) {
      selected_entries.push_back(&entry);
    }
  }
  return selected_entries;
}

[[noreturn]] void reject_unknown_name(const Catalogue& catalogue, std::string_view name) {
  std::vector<std::string> known_names;
  known_names.reserve(family_headings.size() + catalogue.get_entries().size());
  for (const FamilyHeading& heading : family_headings) {
    known_names.push_back(normalize_name(heading.title));
  }
  for (const Entry& entry : catalogue.get_entries()) {
    known_names.emplace_back(entry.about.name);
  }
  throw ModelError(ErrorCode::unknown_name, fmt::format("unknown type or family '{}'; {}", name,
                                                        format_suggestion(name, known_names)));
}

} // namespace

void execute_list_command(const ListOptions& options, const Catalogue& catalogue) {
  const bool list_all = options.name.empty();
  const auto format_plain_entry = list_all ? format_brief_entry : format_full_entry;
  const auto format_entry = options.markdown ? format_markdown_entry : format_plain_entry;
  std::string text(options.markdown && list_all ? page_introduction : "");
  for (const FamilyHeading& heading : family_headings) {
    const std::vector<const Entry*> entries = select_entries(catalogue, heading, options.name);
    if (!entries.empty()) {
      text += fmt::format("{}{}{}\n", text.empty() ? "" : "\n", options.markdown ? "## " : "",
                          heading.title);
    }
    for (const Entry* entry : entries) {
      text += format_entry(*entry);
    }
  }
  if (text.empty() && !list_all) {
    reject_unknown_name(catalogue, options.name);
  }
  if (list_all && !options.markdown) {
    text += "\nA ? marks an optional parameter. `nefsim list NAME` explains each parameter.\n";
  }
  print(text);
}

} // namespace nef::cli
