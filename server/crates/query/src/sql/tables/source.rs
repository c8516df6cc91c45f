//! Where the cells of the library's tables come from.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::{Array, ArrayRef},
        compute::cast,
        datatypes::DataType,
    },
    common::Result,
};
use library::index::{Segment, Terms};

use crate::sql::errors::external;

/// A table of a segment whose rows are known by their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Family,
    Type,
    Run,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Fixed(Fixed),
    /// A type's number or text under the first of these names that it has.
    Parameter {
        names: Vec<String>,
        numeric: bool,
    },
    Term(TermColumn),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixed {
    FamilyId,
    Family,
    Collection,
    Category,
    RevitVersion,
    Revision,
    TypeCount,
    Template,
    OmniClass,
    Host,
    Tags,
    TypeId,
    TypeName,
    Name,
    Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermColumn {
    Value,
    Number,
    Unit,
    Guid,
}

impl Level {
    pub fn rows(self, segment: &Segment) -> usize {
        match self {
            Self::Family => segment.families().id.len(),
            Self::Type => segment.family_of_type().len(),
            Self::Run => segment.runs().len(),
        }
    }
}

impl Source {
    pub fn data_type(&self) -> DataType {
        use Fixed::{Revision, RevitVersion, Template, TypeCount};
        match self {
            Self::Fixed(RevitVersion | Revision | TypeCount) => DataType::Int64,
            Self::Fixed(Template) => DataType::Boolean,
            Self::Term(TermColumn::Number) | Self::Parameter { numeric: true, .. } => {
                DataType::Float64
            }
            _ => DataType::Utf8,
        }
    }

    /// `None` for a term, which belongs to a block.
    pub fn level(&self) -> Option<Level> {
        match self {
            Self::Fixed(Fixed::TypeId | Fixed::TypeName) | Self::Parameter { .. } => {
                Some(Level::Type)
            }
            Self::Fixed(Fixed::Name | Fixed::Kind) => Some(Level::Run),
            Self::Fixed(_) => Some(Level::Family),
            Self::Term(_) => None,
        }
    }
}

impl Fixed {
    /// One for each row of its level.
    pub fn cells(self, segment: &Segment) -> Result<ArrayRef> {
        let (families, runs) = (segment.families(), segment.run_table());
        let column: &dyn Array = match self {
            Self::FamilyId => return Ok(cast(&families.id, &DataType::Utf8)?),
            Self::TypeId => return Ok(Arc::new(segment.types().map_err(external)?.id)),
            Self::TypeName => return Ok(Arc::new(segment.types().map_err(external)?.name)),
            Self::Family => &families.name,
            Self::Collection => &families.collection,
            Self::Category => &families.category,
            Self::RevitVersion => &families.revit_version,
            Self::Revision => &families.revision,
            Self::TypeCount => &families.type_count,
            Self::Template => &families.template,
            Self::OmniClass => &families.omniclass,
            Self::Host => &families.host,
            Self::Tags => &families.tags,
            Self::Name => &runs.name,
            Self::Kind => &runs.kind,
        };
        Ok(column.slice(0, column.len()))
    }

    /// Whether it has so few values that finding them is worth a pass.
    pub fn repeats(self) -> bool {
        use Fixed::{Family, FamilyId, Name, Template, TypeId, TypeName};
        !matches!(
            self,
            FamilyId | Family | Template | TypeId | TypeName | Name
        )
    }
}

impl TermColumn {
    pub fn cells(self, terms: &Terms) -> ArrayRef {
        match self {
            Self::Value => Arc::new(terms.value.clone()),
            Self::Number => Arc::new(terms.number.clone()),
            Self::Unit => Arc::new(terms.unit.clone()),
            Self::Guid => Arc::new(terms.guid.clone()),
        }
    }
}
