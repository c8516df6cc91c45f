//! Every unit that we know. The long spellings are those of Revit's type catalogs.

use std::f64::consts::PI;

use super::Unit;
use crate::kind::Kind::{self, *};

const INCH: f64 = 0.0254;
const FOOT: f64 = 0.3048;
const GALLON: f64 = 231.0 * INCH * INCH * INCH;
const POUND: f64 = 0.453_592_37;
const GRAVITY: f64 = 9.806_65;
const POUND_FORCE: f64 = POUND * GRAVITY;
const BTU_PER_HOUR: f64 = 1_055.055_852_62 / 3600.0;
const FAHRENHEIT: f64 = 5.0 / 9.0;
const IMPERIAL_U_VALUE: f64 = BTU_PER_HOUR / (FOOT * FOOT * FAHRENHEIT);

const fn unit(
    kind: Kind,
    symbol: &'static str,
    sql_name: &'static str,
    si_per_unit: f64,
    spellings: &'static str,
) -> Unit {
    Unit {
        kind,
        symbol,
        sql_name,
        si_per_unit,
        si_at_zero: 0.0,
        spellings,
    }
}

impl Unit {
    const fn with_zero_at(mut self, si: f64) -> Self {
        self.si_at_zero = si;
        self
    }
}

/// Where two kinds share a spelling, the commoner use comes first.
#[rustfmt::skip]
pub(super) static UNITS: &[Unit] = &[
    unit(Length, "mm", "mm", 1e-3, "millimeters millimeter millimetres millimetre мм 毫米 公釐"),
    unit(Length, "cm", "cm", 1e-2, "centimeters centimeter centimetres centimetre см 厘米 公分"),
    unit(Length, "dm", "", 0.1, "decimeters decimetres дм 分米"),
    unit(Length, "m", "m", 1.0, "meters meter metres metre metersandcentimeters meterscentimeters м 米 公尺"),
    unit(Length, "in", "inch", INCH, "\" '' inch inches decimalinches fractionalinches zoll 英寸 英吋"),
    unit(Length, "ft", "ft", FOOT, "' lf foot feet decimalfeet feetandfractionalinches feetfractionalinches 英尺 英呎"),
    unit(Area, "mm²", "sqmm", 1e-6, "sqmm squaremillimeters мм2 平方毫米"),
    unit(Area, "cm²", "sqcm", 1e-4, "sqcm squarecentimeters см2 平方厘米"),
    unit(Area, "m²", "sqm", 1.0, "sqm squaremeters squaremetres м2 ㎡ 平方米"),
    unit(Area, "in²", "sqin", INCH * INCH, "sqin squareinches"),
    unit(Area, "ft²", "sqft", FOOT * FOOT, "sf sqft squarefeet"),
    unit(Area, "ha", "", 1e4, "hectare hectares га"),
    unit(Area, "acres", "", 43_560.0 * FOOT * FOOT, "acre"),
    unit(Volume, "mm³", "", 1e-9, "cubicmillimeters мм3"),
    unit(Volume, "cm³", "", 1e-6, "ml cubiccentimeters см3"),
    unit(Volume, "L", "litre", 1e-3, "liter liters litre litres л 升"),
    unit(Volume, "m³", "cum", 1.0, "cubicmeters cubicmetres м3 立方米"),
    unit(Volume, "in³", "", INCH * INCH * INCH, "cubicinches"),
    unit(Volume, "ft³", "cuft", FOOT * FOOT * FOOT, "cf cuft cubicfeet"),
    unit(Volume, "yd³", "", 27.0 * FOOT * FOOT * FOOT, "cy cubicyards"),
    unit(Volume, "gal", "gal", GALLON, "gallons gallonsus usgallons"),
    unit(Angle, "°", "deg", PI / 180.0, "deg degree degrees decimaldegrees degreesandminutes degreesminutesseconds 度"),
    unit(Angle, "′", "", PI / 180.0 / 60.0, ""),
    unit(Angle, "″", "", PI / 180.0 / 3600.0, "''"),
    unit(Angle, "rad", "", 1.0, "radian radians"),
    unit(Number, "%", "", 0.01, "percent percentage"),
    unit(Mass, "kg", "kg", 1.0, "kilograms kilogramsmass кг 千克 公斤"),
    unit(Mass, "g", "", 1e-3, "grams г 克"),
    unit(Mass, "t", "", 1e3, "tonnes т 吨"),
    unit(Mass, "lb", "lb", POUND, "lbm lbs pounds poundsmass"),
    unit(Force, "N", "", 1.0, "newtons н"),
    unit(Force, "daN", "", 10.0, "decanewtons dekanewtons"),
    unit(Force, "kN", "kn", 1e3, "kilonewtons кн"),
    unit(Force, "kgf", "", GRAVITY, "kilogramsforce кгс"),
    unit(Force, "lbf", "lbf", POUND_FORCE, "lb lbs pounds poundsforce"),
    unit(Force, "kip", "", 1e3 * POUND_FORCE, "kips"),
    unit(Pressure, "Pa", "", 1.0, "pascals па"),
    unit(Pressure, "kPa", "kpa", 1e3, "kilopascals кпа"),
    unit(Pressure, "MPa", "", 1e6, "megapascals мпа"),
    unit(Pressure, "bar", "", 1e5, "bars бар"),
    unit(Pressure, "psi", "psi", POUND_FORCE / (INCH * INCH), "psig poundsforcepersquareinch"),
    unit(Pressure, "in-wg", "", 248.84, "inchesofwater"),
    unit(Velocity, "m/s", "", 1.0, "meterspersecond м/с"),
    unit(Velocity, "ft/s", "", FOOT, "fps feetpersecond"),
    unit(Velocity, "FPM", "", FOOT / 60.0, "ft/min feetperminute"),
    unit(Flow, "L/s", "lps", 1e-3, "lps literspersecond л/с"),
    unit(Flow, "L/min", "", 1e-3 / 60.0, "lpm litersperminute л/мин"),
    unit(Flow, "L/h", "", 1e-3 / 3600.0, "litersperhour л/ч"),
    unit(Flow, "m³/s", "", 1.0, "cms cubicmeterspersecond м3/с"),
    unit(Flow, "m³/h", "", 1.0 / 3600.0, "cmh cubicmetersperhour м3/ч"),
    unit(Flow, "GPM", "gpm", GALLON / 60.0, "gal/min gallonsusperminute usgallonsperminute"),
    unit(Flow, "GPH", "", GALLON / 3600.0, "gal/h gallonsusperhour usgallonsperhour"),
    unit(Flow, "CFM", "cfm", FOOT * FOOT * FOOT / 60.0, "ft3/min cubicfeetperminute"),
    unit(Temperature, "K", "", 1.0, "kelvin к"),
    unit(Temperature, "°C", "celsius", 1.0, "c ℃ °с celsius").with_zero_at(273.15),
    unit(Temperature, "°F", "fahrenheit", FAHRENHEIT, "f ℉ fahrenheit").with_zero_at(459.67 * FAHRENHEIT),
    unit(ThermalResistance, "(m²·K)/W", "", 1.0, "squaremeterkelvinperwatt squaremeterkelvinsperwatt м2к/вт"),
    unit(ThermalResistance, "(h·ft²·°F)/BTU", "", 1.0 / IMPERIAL_U_VALUE,
        "hoursquarefootfahrenheitperbritishthermalunit hoursquarefootdegreesfahrenheitperbritishthermalunit"),
    unit(HeatTransfer, "W/(m²·K)", "", 1.0, "wattspersquaremeterkelvin вт/м2к"),
    unit(HeatTransfer, "BTU/(h·ft²·°F)", "", IMPERIAL_U_VALUE,
        "britishthermalunitsperhoursquarefootfahrenheit britishthermalunitsperhoursquarefootdegreefahrenheit"),
    unit(ElectricalPotential, "V", "", 1.0, "volt volts в 伏"),
    unit(ElectricalPotential, "kV", "", 1e3, "kilovolts кв"),
    unit(Current, "A", "", 1.0, "amp amps amperes а 安"),
    unit(Current, "mA", "", 1e-3, "milliamperes ма"),
    unit(Current, "kA", "", 1e3, "kiloamperes ка"),
    unit(Power, "W", "", 1.0, "watt watts вт 瓦"),
    unit(Power, "kW", "kw", 1e3, "kilowatts квт 千瓦"),
    unit(Power, "hp", "", 550.0 * FOOT * POUND_FORCE, "horsepower"),
    unit(Power, "BTU/h", "", BTU_PER_HOUR, "btuh btu/hr britishthermalunitsperhour"),
    unit(ApparentPower, "VA", "", 1.0, "voltamperes ва 伏安"),
    unit(ApparentPower, "kVA", "", 1e3, "kilovoltamperes ква"),
    unit(Frequency, "Hz", "", 1.0, "hertz cps cyclespersecond гц 赫兹"),
    unit(LuminousFlux, "lm", "", 1.0, "lumens лм"),
    unit(Illuminance, "lx", "", 1.0, "lux лк"),
    unit(Illuminance, "fc", "", 1.0 / (FOOT * FOOT), "ftc footcandles"),
    unit(Efficacy, "lm/W", "", 1.0, "lumensperwatt лм/вт"),
];

/// The metric and the imperial unit that a kind is shown in. Counts and ratios have none.
pub(super) fn display_symbols(kind: &Kind) -> Option<(&'static str, &'static str)> {
    Some(match kind {
        Length => ("mm", "in"),
        Area => ("m²", "ft²"),
        Volume => ("m³", "ft³"),
        Angle => ("°", "°"),
        Mass => ("kg", "lb"),
        Force => ("N", "lbf"),
        Pressure => ("kPa", "psi"),
        Velocity => ("m/s", "ft/s"),
        Flow => ("L/s", "GPM"),
        AirFlow => ("L/s", "CFM"),
        Temperature => ("°C", "°F"),
        ColorTemperature => ("K", "K"),
        ThermalResistance => ("(m²·K)/W", "(h·ft²·°F)/BTU"),
        HeatTransfer => ("W/(m²·K)", "BTU/(h·ft²·°F)"),
        ElectricalPotential => ("V", "V"),
        Current => ("A", "A"),
        Power | Wattage => ("W", "W"),
        ApparentPower => ("VA", "VA"),
        Frequency => ("Hz", "Hz"),
        LuminousFlux => ("lm", "lm"),
        Illuminance => ("lx", "fc"),
        Efficacy => ("lm/W", "lm/W"),
        _ => return None,
    })
}
