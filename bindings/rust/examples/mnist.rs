//! Trains a 784-128-10 classifier on Fashion-MNIST, or on any folder in its format.
//!
//!     cargo run --release --example mnist -- [FOLDER [EPOCHS [graphdef|eager|mlir]]]

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};
use unigrad::DType::{Float32, Int64};
use unigrad::{Code, Error, Function, Optimizer, OptimizerState, Result, Tensor};
use unigrad::{init, ops, value_and_grad};

const BATCH: usize = 64;

unigrad::tree! {
    struct Dense { weight: Tensor, bias: Tensor }
    struct Net { hidden: Dense, output: Dense }
    struct Dataset { images: Tensor, labels: Tensor }
}

impl Dense {
    fn new(inputs: i64, outputs: i64, seed: i64) -> Result<Self> {
        let weight = init::glorot_uniform(Float32, &[inputs, outputs], seed)?;
        Ok(Self { weight, bias: Tensor::zeros(Float32, &[outputs])? })
    }

    fn apply(&self, x: &Tensor) -> Result<Tensor> {
        x.matmul(&self.weight) + &self.bias
    }
}

impl Net {
    fn logits(&self, images: &Tensor) -> Result<Tensor> {
        let x = (images.cast(Float32)? / 255.0)?.reshape(&[images.shape()[0], -1])?;
        self.output.apply(&self.hidden.apply(&x)?.relu()?)
    }
}

/// Reads `folder/name`, or else `folder/name.gz`, as a uint8 tensor of `rank` axes.
fn read_idx(folder: &Path, name: &str, rank: u8) -> Result<Tensor> {
    let path = folder.join(name);
    let bytes = match fs::read(&path) {
        Ok(bytes) => bytes,
        Err(_) => Command::new("gzip").arg("-dc").arg(path.with_extension("gz")).output()?.stdout,
    };
    let unreadable = || Error::new(Code::DataLoss, format!("cannot read {}[.gz]", path.display()));
    let rest = bytes.strip_prefix(&[0, 0, 8, rank]).ok_or_else(unreadable)?;
    let (sizes, elements) = rest.split_at_checked(4 * usize::from(rank)).ok_or_else(unreadable)?;
    let big_endian = |word: &[u8]| word.iter().fold(0, |size, &byte| size << 8 | i64::from(byte));
    Tensor::new(elements, &Vec::from_iter(sizes.chunks(4).map(big_endian)))
}

fn load(folder: &Path, part: &str) -> Result<Dataset> {
    let images = read_idx(folder, &format!("{part}-images-idx3-ubyte"), 3)?;
    let labels = read_idx(folder, &format!("{part}-labels-idx1-ubyte"), 1)?.cast(Int64)?;
    let device = if unigrad::tracing_implementation() == "mlir" { "/xla:0" } else { "/cpu:0" };
    unigrad::to_device(Dataset { images, labels }, device)
}

/// The numbers below `count` in random order.
fn shuffled(count: i64, seed: i64) -> Result<Vec<i64>> {
    let keys = init::uniform(Float32, &[count], 0.0, 1.0, seed)?.to_vec::<f32>()?;
    let mut rows = Vec::from_iter(0..count);
    rows.sort_by(|&a, &b| keys[a as usize].total_cmp(&keys[b as usize]));
    Ok(rows)
}

/// Returns the share of the test set that the trained net classifies correctly.
fn train(folder: &Path, epochs: i64) -> Result<f64> {
    let (training, test) = (load(folder, "train")?, load(folder, "t10k")?);
    let shape = training.images.shape();
    let mut net =
        Net { hidden: Dense::new(shape[1] * shape[2], 128, 0)?, output: Dense::new(128, 10, 1)? };
    let adam = Optimizer::adam(1e-3)?;
    let mut state = adam.init(&net)?;

    let step = Function::new("step", move |(net, state, rows): (Net, OptimizerState, Tensor)| {
        let (images, labels) =
            (training.images.gather(0, &rows)?, training.labels.gather(0, &rows)?);
        let loss = |net: Net| {
            ops::sparse_softmax_cross_entropy_with_logits(&net.logits(&images)?, &labels)?
                .mean_all()
        };
        let (loss, gradients) = value_and_grad(loss, &net)?;
        Ok((loss, adam.apply(&net, &gradients, &state)?))
    });

    for epoch in 1..=epochs {
        let (start, mut total) = (Instant::now(), 0.0);
        for rows in shuffled(shape[0], -epoch)?.chunks(BATCH) {
            let loss;
            (loss, (net, state)) = step.call_taking((net, state, Tensor::vector(rows)?))?;
            total += loss.to_f64()? * rows.len() as f64;
        }
        println!(
            "epoch {epoch}/{epochs}: loss {:.4}, {:.3?}",
            total / shape[0] as f64,
            start.elapsed()
        );
    }
    net.logits(&test.images)?.argmax(1)?.equal(&test.labels)?.cast(Float32)?.mean_all()?.to_f64()
}

fn run() -> Result<()> {
    let argument = |position, default: &str| env::args().nth(position).unwrap_or(default.into());
    let folder = argument(1, "/usr/share/datasets/fashion-mnist");
    let epochs = argument(2, "10").parse().map_err(Error::custom)?;
    unigrad::set_tracing_implementation(&argument(3, "graphdef"))?;
    println!("test accuracy: {:.1}%", 100.0 * train(folder.as_ref(), epochs)?);
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("mnist: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// An image's class is the position of its one bright pixel.
#[test]
fn learns_a_synthetic_set_in_both_modes() -> Result<()> {
    let folder = env::temp_dir().join(format!("unigrad-mnist-{}", std::process::id()));
    fs::create_dir_all(&folder)?;
    let labels = Vec::from_iter((0..200).map(|i| i % 10));
    let pixels = labels.iter().flat_map(|&label| (0..16).map(move |i| 255 * u8::from(i == label)));
    let images =
        [vec![0, 0, 8, 3, 0, 0, 0, 200, 0, 0, 0, 4, 0, 0, 0, 4], pixels.collect()].concat();
    for part in ["train", "t10k"] {
        fs::write(folder.join(format!("{part}-images-idx3-ubyte")), &images)?;
        let path = folder.join(format!("{part}-labels-idx1-ubyte"));
        fs::write(&path, [&[0, 0, 8, 1, 0, 0, 0, 200], &labels[..]].concat())?;
        assert!(Command::new("gzip").arg("-f").arg(path).status()?.success());
    }
    for mode in ["eager", "graphdef"] {
        unigrad::set_tracing_implementation(mode)?;
        assert_eq!(train(&folder, 15)?, 1.0);
    }
    fs::remove_dir_all(&folder)?;
    assert_eq!(train(&folder, 1).map_err(|error| error.code()), Err(Code::DataLoss));
    Ok(())
}
