// PostgreSQL's client library, loaded when it is first needed.
#pragma once

#include <libpq-fe.h>

#include "base/shared_library.hpp"

namespace spur::sql {

struct Libpq {
  SharedLibrary library{"libpq.so.5"};
  SPUR_IMPORT(PQbackendPID);
  SPUR_IMPORT(PQclear);
  SPUR_IMPORT(PQconnectdbParams);
  SPUR_IMPORT(PQconninfoFree);
  SPUR_IMPORT(PQconninfoParse);
  SPUR_IMPORT(PQconsumeInput);
  SPUR_IMPORT(PQenterPipelineMode);
  SPUR_IMPORT(PQerrorMessage);
  SPUR_IMPORT(PQfinish);
  SPUR_IMPORT(PQflush);
  SPUR_IMPORT(PQfreemem);
  SPUR_IMPORT(PQftype);
  SPUR_IMPORT(PQgetResult);
  SPUR_IMPORT(PQgetisnull);
  SPUR_IMPORT(PQgetlength);
  SPUR_IMPORT(PQgetvalue);
  SPUR_IMPORT(PQhost);
  SPUR_IMPORT(PQisBusy);
  SPUR_IMPORT(PQnfields);
  SPUR_IMPORT(PQntuples);
  SPUR_IMPORT(PQpipelineSync);
  SPUR_IMPORT(PQport);
  SPUR_IMPORT(PQresultErrorField);
  SPUR_IMPORT(PQresultStatus);
  SPUR_IMPORT(PQsendPrepare);
  SPUR_IMPORT(PQsendQueryParams);
  SPUR_IMPORT(PQsendQueryPrepared);
  SPUR_IMPORT(PQsetNoticeProcessor);
  SPUR_IMPORT(PQsetSingleRowMode);
  SPUR_IMPORT(PQsetnonblocking);
  SPUR_IMPORT(PQsocket);
  SPUR_IMPORT(PQstatus);
};

}  // namespace spur::sql
