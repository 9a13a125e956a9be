//! Prints the public items in a file of rustdoc's JSON, one to a line.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of rustdoc's JSON")?;
    print!("{}", public_api::Builder::from_rustdoc_json(path).omit_blanket_impls(true).build()?);
    Ok(())
}
