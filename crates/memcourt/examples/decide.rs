//! Records a decision, reverses it, lets a model's advice wait for a person, and asks what stands.
//!
//! Run it with `cargo run --example decide`. It works in a throwaway folder.

use memcourt::{Authority, Home, Memory, NewCard};

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (data, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
    // `Home::from_env()` would give the memories that the `memcourt` command uses.
    let home = Home::at(data.path())?;
    let memory = Memory::open_or_create(&home, project.path())?;

    for (text, why) in [
        ("Orders are stored in MongoDB", "The schema is still changing"),
        ("Orders are stored in PostgreSQL", "We need transactions"),
    ] {
        let ruling = memory.remember(NewCard::new(text).topic("database").why(why).replace())?;
        println!("{} at {} authority: {text}", ruling.verdict, memory.authority());
    }

    let for_model = Memory::open(&home, project.path())?.limited_to(Authority::Agent);
    let ruling =
        for_model.remember(NewCard::new("Orders are stored in Redis").topic("database").replace())?;
    println!("{} for the model, by rule {}", ruling.verdict, ruling.rule.unwrap_or_default());

    let packet = memory.ask("Where are orders stored?")?;
    for card in &packet.selected {
        println!("{}: {}", packet.status, card.text);
    }
    for card in &packet.suppressed {
        println!("{}: {}", card.state, card.text);
    }
    println!("{} events verified", memory.verify()?.events);
    Ok(())
}
