// What must hold of an association table after any change. It is checked once all edits are made, so that a file may
// name a QOS or an account before the line that defines it.
#pragma once

#include "accounts/transaction.hpp"

namespace spur {

// Root is still there, every QOS that is named exists, none can come to preempt itself, and every default account and
// default QOS is one that may be used. It looks only at what the transaction can have affected.
Status validate(const Transaction& transaction);

}  // namespace spur
