//! Vectors in three dimensions.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy)]
pub struct Vector(pub [f32; 3]);

impl Vector {
    pub fn dot(self, Self([x, y, z]): Self) -> f32 {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    pub fn unit(self) -> Self {
        self * self.dot(self).sqrt().recip()
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
