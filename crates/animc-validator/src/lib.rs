//! The rule table and the reports (internal).
