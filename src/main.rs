fn main() -> std::process::ExitCode {
    rackc::main()
}
