use super::{Value::*, *};

fn contents(writer: &Writer) -> String {
    String::from_utf8(writer.output.with(|output| output.buffer.clone())).unwrap()
}

fn begin_format(format: &'static str) -> Writer {
    let writer = Writer::new(Sink::Memory);
    writer.begin();
    writer.output.with(|output| output.statements[0].format = Some(Format::new(format.as_bytes())));
    writer
}

fn writef(format: &'static str, values: &[Value]) -> Outcome<String> {
    let writer = begin_format(format);
    values.iter().for_each(|&value| writer.put(value));
    writer.finish(false).map(|()| contents(&writer))
}

#[track_caller]
fn each(format: &'static str, value: Value, expected: &str) {
    assert_eq!(writef(format, &vec![value; format.matches('%').count()]).unwrap(), expected);
}

#[test]
fn integers() {
    each("%i|%5i|%<5i|%^5i|%05i|%+i|% i", Integer(42), "42|   42|42   | 42  |00042|+42| 42");
    each("%06i|%xi|%@Xi|%bi|%@oi|%@08xi", Integer(-26), "-00026|-1a|-0X1A|-11010|-0o32|-0x0001a");
    each("%u|%xu", Integer(-1), "18446744073709551615|ffffffffffffffff");
    each("%i", Integer(i64::MIN.into()), "-9223372036854775808");
    each("%.2dr|%{##.##}|%{###}|%s|%c|%n", Integer(65), "65.00|65.00| 65|65|A|65");
    each("%i|%?|%6s", Bool(true), "1|true|  true");
}

#[test]
fn reals() {
    each("%r|%n|%?|%dr|%er|%.1Er|%i", Real(2.0), "2|2|2.0|2.000000|2.000000e+00|2.0E+00|2");
    each("%.3r|%8.2dr|%08.2dr|%<7.1dr|", Real(-12.345678), "-12.3|  -12.35|-0012.35|-12.3  |");
    each("%{###.###}|%{#}|%{##.}|%{.##}", Real(1.2349), "  1.235|1| 1.|1.23");
    each("%@xr|%Xr", Real(10.5), "0x1.5p+3|1.5P+3");
    each("%5r|%+dr", Real(f64::INFINITY), "  inf|+inf");
}

#[test]
fn imaginary_and_complex_numbers() {
    each("%m|%?|%{#####.#}|%z", Imag(2.0), "2i|2.0i|   2.0i|0 + 2i");
    each("%?|%z|%@z|%{#########}|%.1dz", Complex(1.0, -2.0), "1.0 - 2.0i|1 - 2i|(1,-2)|   1 - 2i|1.0 - 2.0i");
    each("%?", Complex(1.0, f64::NAN), "nan");
}

#[test]
fn strings() {
    each("%s|%5s|%<5s|%^6s|%.1s|%c|%?", Text("éa".as_bytes()), "éa|   éa|éa   |  éa  |é|é|éa");
    each("%\"S|%'S|%{(S)}", Text(br#"a")"#), r#""a\")"|'a")'|(a"\))"#);
    each("%6.6'S|%.9'S", Text(b"abcdefg"), "'a'...|'abcdefg'");
}

#[test]
fn stars_take_arguments() {
    assert_eq!(writef("%*.*dr|100%%", &[Integer(7), Integer(2), Real(0.5)]).unwrap(), "   0.50|100%");
    assert_eq!(writef("%*i|%*S", &[Integer(-3), Integer(1), Text(b"/"), Text(b"a")]).unwrap(), "1  |/a/");
}

#[test]
fn mistakes_are_named() {
    let details = |format, values| writef(format, values).unwrap_err().details;
    assert_eq!(details("%i %i", &[Integer(1)]), "too few arguments for the format string");
    assert_eq!(details("%i", &[Integer(1), Integer(2)]), "too many arguments for the format string");
    assert_eq!(details("%s%i", &[Text(b"a"), Text(b"b")]), "argument 2 does not fit its conversion");
    assert_eq!(details("%d\n", &[Integer(1)]), "'%d' is not a supported conversion");
    assert_eq!(details("50%", &[]), "'%' is not a supported conversion");
    assert_eq!(details("%.99999r", &[Real(1.0)]), "the width or precision of a conversion is too large");
}

#[test]
fn a_nested_statement_is_one_argument_and_inherits_its_precision() {
    let writer = begin_format("<%.2?> %r");
    writer.begin();
    [Text(b"x = "), Real(1.2345)].into_iter().for_each(|value| writer.put(value));
    writer.end();
    writer.put(Real(1.2345));
    writer.finish(true).unwrap();
    assert_eq!(contents(&writer), "<x = 1.2> 1.2345\n");
}

#[test]
fn statements_of_different_tasks_do_not_mix() {
    let writer = &Writer::new(Sink::Memory);
    let write_lines = |task| {
        for _ in 0..200 {
            writer.begin();
            writer.put(Integer(task));
            std::thread::yield_now();
            writer.put(Integer(task));
            writer.finish(true).unwrap();
            writer.end();
        }
    };
    std::thread::scope(|scope| (1..=4).for_each(|task| _ = scope.spawn(move || write_lines(task))));
    assert_eq!(contents(writer).lines().filter(|line| ["11", "22", "33", "44"].contains(line)).count(), 800);
}
