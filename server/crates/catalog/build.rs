fn main() {
    // `sqlx::migrate!` notices a migration that changes, but not one that is added.
    println!("cargo::rerun-if-changed=../../../migrations");
}
