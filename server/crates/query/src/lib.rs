//! SQL, search and facets over the library.
