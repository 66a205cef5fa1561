// Requests and sites, written as users write them.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "client/own_context.hpp"
#include "config/site_files.hpp"
#include "jobspec/job_options.hpp"

namespace spur::test {

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// From sbatch's options, separated by spaces.
inline pb::Submit submission(std::string_view options) {
  std::vector<std::string> words;
  for (const std::string_view word : split(options, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  static const JobOptionTable<JobOptions> table(JobCommand::kSbatch, {}, own_context());
  pb::Submit submit;
  for (const auto& component : must(table.parse(words))) *submit.add_components() = component.settings.component;
  submit.mutable_payload()->set_script("#!/bin/sh\n");
  return submit;
}

inline pb::Resources resources(std::string_view options) {
  return submission(options).components(0).spec().resources();
}

// Nodes are as declared, and a partition "main" has them all.
inline Site site_of(std::string_view lines) {
  return must(parse_site(fmt::format(
      "SlurmctldHost=head\nSlurmdParameters=config_overrides\n{}\nPartitionName=main Nodes=ALL Default=YES\n", lines)));
}

}  // namespace spur::test
