#include "rest/call.hpp"

#include <nlohmann/json.hpp>

#include "model/failure.hpp"
#include "model/slurm_errors.hpp"

namespace spur::rest {
namespace {

JsonObject error_json(const Error& error, const Endpoint& endpoint) {
  JsonObject json;
  const int number = number_of(error);
  json.number("error_number", number);
  json.text("error", number == -1 ? error.message : error_message(number));
  // The preface has what a site's submit filter has said.
  json.text("description",
            error.preface.empty() ? describe(error) : fmt::format("{}: {}", error.preface, describe(error)));
  json.text("source", endpoint.path());
  return json;
}

void add_envelope(JsonObject& reply, const Endpoint& endpoint, const pb::Viewer& viewer,
                  const std::vector<JsonObject>& errors, const std::vector<JsonObject>& warnings) {
  const int version = endpoint.version != 0 ? endpoint.version : kNewestVersion;
  reply.object("meta", document_meta(viewer.cluster(), fmt::format("v0.0.{}", version)));
  reply.text("meta/client/user", viewer.user());
  reply.objects("errors", errors);
  reply.objects("warnings", warnings);
}

// A parameter that is given several times is a list.
nlohmann::json query_as_json(const http::Fields& query) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [name, value] : query) {
    nlohmann::json& known = json[name];
    known.is_null() ? void(known = value) : void(known.get_ref<std::string&>().append(",").append(value));
  }
  return json;
}

}  // namespace

int status_of(const Error& error, const Endpoint& endpoint) {
  if (error.message == kAuthenticationError) return 401;
  if (error.code == Errc::kUnreachable) return 503;
  // Slurm has one status for whatever it refuses to do.
  if (endpoint.version != 0 && endpoint.route->method != "GET") return 422;
  if (error.code == Errc::kNotFound) return 404;
  return error.code == Errc::kDenied && endpoint.version == 0 ? 403 : 422;
}

int number_of(const Error& error) {
  for (const SlurmError& known : slurm_errors()) {
    if (error.message.find(known.message) != std::string::npos) return known.number;
  }
  constexpr int kDenial = 2002;
  return error.code == Errc::kDenied ? kDenial : -1;
}

Failed slurm_error(int number, std::string cause) {
  return fail(Error{.message = std::string(error_message(number)), .cause = std::move(cause)});
}

Failed as_wrong_user(Error error) {
  constexpr int kWrongUser = 2010;
  if (error.message == kAccessDenied) error.message = error_message(kWrongUser);
  return fail(std::move(error));
}

http::Response refusal(int status, const Error& error, const Endpoint& endpoint) {
  http::Response response = http::plain_response(status, describe(error));
  if (endpoint.tree != Tree::kMetrics) {
    JsonObject reply;
    add_envelope(reply, endpoint, {}, {error_json(error, endpoint)}, {});
    response = {.status = status, .content_type = std::string(kJsonType), .body = reply.dump_as_line() + '\n'};
  }
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

struct Call::Documents {
  nlohmann::json query;
  nlohmann::json body;
};

Call::Call(const Match& match, const http::Request& asked, const Caller& caller, ControllerClient& line,
           Snapshots& shared, SendPart send_part)
    : documents_(std::make_unique<Documents>()),
      endpoint(*match.endpoint),
      request(asked),
      viewer(caller.viewer),
      parameter(match.parameter),
      snapshots(shared),
      query(&documents_->query, query_notes),
      body(&documents_->body, body_notes),
      client_(line, caller.credential, &mistake_),
      send_part_(std::move(send_part)) {
  view.now = wall_clock();
  view.cluster = viewer.cluster();
}

Call::~Call() = default;

ControllerClient& Call::controller() {
  mistake_ = query_notes.mistake ? query_notes.mistake : body_notes.mistake;
  return client_;
}

void Call::add(const JsonObject& record) {
  constexpr std::size_t kPartBytes = 256U << 10U;
  if (is_abandoned_) return;
  list_.add(records_++ == 0 ? fmt::format("{{\"{}\":[", endpoint.route->list) : ",");
  record.write(list_, JsonSpacing::kOneLine);
  if (!send_part_ || list_.size() < kPartBytes) return;
  has_sent_parts_ = true;
  is_abandoned_ = !send_part_(std::string(list_.text()));
  list_.clear();
}

void Call::warn(std::string_view description) {
  warnings_.emplace_back().text("description", description);
  warnings_.back().text("source", endpoint.path());
}

void Call::add_error(const Error& error) { errors_.push_back(error_json(error, endpoint)); }

std::string Call::finish_reply() {
  add_envelope(reply, endpoint, viewer, errors_, warnings_);
  if (records_ == 0 && !endpoint.route->list.empty()) reply.objects(endpoint.route->list, {});
  if (records_ == 0) return reply.dump_as_line() + '\n';
  return fmt::format("{}],{}\n", list_.text(), reply.dump_as_line().substr(1));
}

std::optional<http::Response> Call::answer() {
  Result<nlohmann::json> parsed = parse_body(request.body);
  if (!parsed) return http::plain_response(400, parsed.error().message);
  documents_->body = std::move(*parsed);
  documents_->query = query_as_json(request.query);

  Status outcome = endpoint.route->answer(*this);
  for (const InputNotes* notes : {&body_notes, &query_notes}) {
    if (notes->mistake) outcome = fail(*notes->mistake);
  }
  if (outcome) {
    if (!response.content_type.empty()) return std::move(response);
    for (const std::string& name : query.leftovers())
      warn(fmt::format("Ignoring unknown query parameter \"{}\"", name));
    for (const std::string& path : body.leftovers()) warn(fmt::format("Ignoring unknown field \"{}\"", path));
  } else {
    if (has_sent_parts_) return std::nullopt;
    response.status = status_of(outcome.error(), endpoint);
    if (endpoint.tree == Tree::kMetrics || response.status == 401)
      return refusal(response.status, outcome.error(), endpoint);
    records_ = 0;
    add_error(outcome.error());
  }
  response.content_type = kJsonType;
  response.body = finish_reply();
  return std::move(response);
}

}  // namespace spur::rest
