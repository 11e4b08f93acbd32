fn main() -> std::process::ExitCode {
    throughline::run()
}
