//! Reads Revit families, type catalogs, JSON and archives from bytes.
