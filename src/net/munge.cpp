#include "net/munge.hpp"

#include <munge.h>

#include <cstdlib>
#include <memory>

#include "base/shared_library.hpp"

namespace spur::net {
namespace {

struct Munge {
  SharedLibrary library{"libmunge.so.2"};
  SPUR_IMPORT(munge_ctx_create);
  SPUR_IMPORT(munge_ctx_destroy);
  SPUR_IMPORT(munge_ctx_set);
  SPUR_IMPORT(munge_ctx_strerror);
  SPUR_IMPORT(munge_decode);
  SPUR_IMPORT(munge_encode);
  SPUR_IMPORT(munge_strerror);
};

const Munge& munge() {
  // Never destroyed: another thread may be using it while the process exits.
  static const Munge& loaded = *new Munge;
  return loaded;
}

using MungeContext = std::unique_ptr<munge_ctx, decltype(Munge::munge_ctx_destroy)>;
using Malloced = std::unique_ptr<void, decltype(&std::free)>;

Result<MungeContext> munge_context(const std::string& socket) {
  if (const Status& loaded = munge().library.status(); !loaded) {
    return fail(Error{.code = Errc::kDenied,
                      .message = "cannot load libmunge",
                      .cause = loaded.error().message,
                      .cure = "install the package munge"});
  }
  MungeContext context(munge().munge_ctx_create(), munge().munge_ctx_destroy);
  SPUR_ASSERT(context != nullptr);
  if (!socket.empty()) munge().munge_ctx_set(context.get(), MUNGE_OPT_SOCKET, socket.c_str());
  return context;
}

Failed munge_failure(const MungeContext& context, munge_err_t code) {
  const char* detail = munge().munge_ctx_strerror(context.get());
  const bool unanswered = code == EMUNGE_SOCKET || code == EMUNGE_TIMEOUT;
  return fail(Error{.code = unanswered ? Errc::kUnreachable : Errc::kDenied,
                    .message = fmt::format("MUNGE: {}", detail != nullptr ? detail : munge().munge_strerror(code)),
                    .cure = unanswered ? "check that munged is running"
                                       : "check that both machines have the same munge.key and the same time"});
}

}  // namespace

Result<std::string> make_credential(const std::string& socket, std::string_view payload) {
  const MungeContext context = SPUR_TRY(munge_context(socket));
  char* text = nullptr;
  const munge_err_t code = munge().munge_encode(&text, context.get(), payload.data(), static_cast<int>(payload.size()));
  const Malloced owner(text, std::free);
  if (code != EMUNGE_SUCCESS) return munge_failure(context, code);
  return text;
}

Result<Signer> check_credential(const std::string& socket, const std::string& credential, std::string_view payload) {
  const MungeContext context = SPUR_TRY(munge_context(socket));
  Signer signer;
  void* held = nullptr;
  int size = 0;
  const munge_err_t code =
      munge().munge_decode(credential.c_str(), context.get(), &held, &size, &signer.uid, &signer.gid);
  const Malloced owner(held, std::free);
  if (code != EMUNGE_SUCCESS) return munge_failure(context, code);
  if (std::string_view(static_cast<const char*>(held), size) != payload) {
    return fail(Error{.code = Errc::kDenied, .message = "the MUNGE credential was made for another connection"});
  }
  return signer;
}

}  // namespace spur::net
