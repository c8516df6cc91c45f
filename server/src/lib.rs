//! A library of Revit families that answers SQL.
