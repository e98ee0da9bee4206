// A batch in the JUnit XML that CI systems read: a test case for each job, with the model as its class.
#include <pugixml.hpp>
#include <sstream>

#include "base/text.h"
#include "report/batch/views.h"

namespace ptekit {
namespace {

// XML has no way to write control characters, U+FFFE or U+FFFF, even escaped.
std::string xml_characters(std::string_view line) {
  std::string text = printable(line);
  for (const char* forbidden : {"\uFFFE", "\uFFFF"}) {
    for (size_t at = text.find(forbidden); at != std::string::npos; at = text.find(forbidden, at)) {
      text.replace(at, 3, "\uFFFD");
    }
  }
  return text;
}

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = xml_characters(value).c_str();
}

void set_lines(pugi::xml_node node, std::vector<std::string> lines) {
  for (std::string& line : lines) line = xml_characters(line);
  node.text() = join(lines, "\n").c_str();
}

void add_junit_properties(pugi::xml_node properties, const JobResult& result) {
  const auto add = [&](std::string_view name, const auto& value) {
    const pugi::xml_node property = properties.append_child("property");
    set_attribute(property, "name", name);
    set_attribute(property, "value", fmt::format("{}", value));
  };
  add("status", result.status());
  if (result.milliseconds()) add("milliseconds", *result.milliseconds());
  if (result.cycles()) add("cycles", *result.cycles());
  if (result.instructions()) add("instructions", *result.instructions());
  if (result.flash()) add("flash", *result.flash());
  if (result.ram()) add("ram", *result.ram());
  for (const char* key : {"samples", "correct", "accuracy"}) {
    if (const Json& figure = member_or_null(result.report(), key); figure.is_number()) add(key, figure.dump());
  }
}

void add_junit_case(pugi::xml_node suite, const JobResult& result) {
  pugi::xml_node test = suite.append_child("testcase");
  set_attribute(test, "classname", result.job().model);
  set_attribute(test, "name", result.title());
  set_attribute(test, "time", fmt::format("{:.3f}", result.seconds()));
  add_junit_properties(test.append_child("properties"), result);
  if (const auto problems = problems_of(result); !problems.empty()) {
    const pugi::xml_node problem = test.append_child(result.status() == "fail" ? "failure" : "error");
    set_attribute(problem, "message", problems[0]);
    set_attribute(problem, "type", fmt::format("exit code {}", static_cast<int>(result.exit_code())));
    set_lines(problem, problems);
  }
  set_lines(test.append_child("system-out"), {"ptekit " + shell_words(result.job().arguments)});
  if (!result.log().empty()) set_lines(test.append_child("system-err"), split(result.log(), '\n'));
}

pugi::xml_node with_totals(pugi::xml_node node, const BatchReport& report) {
  set_attribute(node, "name", "ptekit " + report.subcommand);
  node.append_attribute("tests") = report.results.size();
  node.append_attribute("failures") = report.count("fail");
  node.append_attribute("errors") = report.count("error");
  set_attribute(node, "time", fmt::format("{:.3f}", report.seconds));
  return node;
}

}  // namespace

std::string batch_junit(const BatchReport& report) {
  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set_attribute(declaration, "version", "1.0");
  set_attribute(declaration, "encoding", "UTF-8");
  pugi::xml_node suites = with_totals(document.append_child("testsuites"), report);
  const pugi::xml_node suite = with_totals(suites.append_child("testsuite"), report);
  for (const JobResult& result : report.results) add_junit_case(suite, result);
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace ptekit
