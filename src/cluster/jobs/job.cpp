#include "cluster/jobs/job.hpp"

#include "base/result.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <array>
#include "model/index_set.hpp"

namespace spur {

std::uint32_t jobs_in(const pb::JobRecord& record) {
  return is_array_remainder(record) ? IndexSet(record.array().waiting()).size() : 1;
}

Job::Job(pb::JobRecord record)
    : id_(JobId{record.id()}), uid_(record.uid()), record_(std::make_unique<pb::JobRecord>(std::move(record))) {}

Job::Job(pb::PackedJob job) : id_(JobId{job.id()}), uid_(job.uid()), packed_(std::move(*job.mutable_record())) {
  // The record becomes a JobInfo when the field's key and length are put before it.
  using Stream = google::protobuf::io::CodedOutputStream;
  constexpr std::uint32_t kLengthDelimited = 2;
  std::array<std::uint8_t, 16> head{};
  std::uint8_t* end =
      Stream::WriteTagToArray(std::uint32_t{pb::JobInfo::kRecordFieldNumber} << 3U | kLengthDelimited, head.data());
  end = Stream::WriteVarint64ToArray(packed_.size(), end);
  packed_.insert(packed_.begin(), head.data(), end);
}

void Job::pack() const {
  if (!record_ || !(pending() || finished())) return;
  packed_state_ = record_->state();
  if (!packed_.empty()) return record_.reset();
  pb::JobInfo info;
  info.set_allocated_record(record_.release());
  packed_ = info.SerializeAsString();
}

std::unique_ptr<pb::JobRecord> Job::decode() const {
  pb::JobInfo info;
  SPUR_ASSERT(info.ParseFromString(packed_));
  return std::unique_ptr<pb::JobRecord>(info.release_record());
}

pb::JobRecord& Job::unpacked() const {
  if (!record_) record_ = decode();
  return *record_;
}

}  // namespace spur
