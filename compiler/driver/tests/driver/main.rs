//! Runs `steeple` as a user does. One test program, because each costs a link.

mod c_code;
mod cleanliness;
mod command_line;
mod cub;
mod early_starts;
mod foreign;
mod hip;
mod host_code;
mod outputs;
mod random_programs;
mod robustness;
mod sandbox;
mod test_runner;
mod toolkits;
