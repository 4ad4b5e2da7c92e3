// The extension's schema, which anyone who may create schemas can have made before CREATE EXTENSION.
#pragma once

namespace parallel_copy::activation {

// Leaves only superusers able to own the schema or to create in it.
void claim_schema();

// Fails if a call of one of our functions could reach an object of someone who is no superuser.
void refuse_impostors();

} // namespace parallel_copy::activation
