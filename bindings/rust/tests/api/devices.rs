//! Devices, StableHLO, and calls that take their inputs.

use crate::{assert_fails, assert_near, in_both_modes, scratch, vector};
use std::{env, fs};
use unigrad::{Code, Context, Function, Tensor, devices, to_device};

fn add() -> Function<(Tensor, Tensor), Tensor> {
    Function::new("add", |(x, y): (Tensor, Tensor)| &x + &y)
}

#[test]
fn a_call_takes_only_what_is_moved_in() {
    in_both_modes(|_| {
        let (add, kept) = (add(), vector(&[1.0, 2.0]));
        let sum = add.call_taking((kept.clone(), &kept))?;
        assert_near(&add.call_taking((sum, &kept))?, &[3.0, 6.0]);
        assert_near(&kept, &[1.0, 2.0]);
        assert_fails(add.call_taking((kept, vector(&[0.0; 3]))), Code::InvalidArgument, "Add");
        Ok(())
    });
}

#[test]
fn without_a_plugin_there_is_the_host_and_the_export() {
    in_both_modes(|_| {
        // SAFETY: this names no file.
        unsafe { Context::builder().pjrt_plugin("") }.build()?.run(|| {
            let (all, x) = (devices()?, vector(&[1.0, 2.0]));
            assert_eq!((all.len(), &*all[0].name, &*all[0].kind), (1, "/cpu:0", "host"));
            assert_eq!(x.device().as_deref(), Some("/cpu:0"));
            assert_fails(to_device(&x, "/xla:0"), Code::FailedPrecondition, "no PJRT plug-in");
            assert!(add().export_stablehlo((&x, &x))?.contains("stablehlo.add"));
            assert!(add().export_onnx((&x, &x))?.windows(8).any(|name| name == b"output_0"));
            Ok(())
        })
    });
}

#[test]
fn tensors_stay_on_a_plugins_device_until_they_are_read() {
    let Some(plugin) = env::var_os("UNIGRAD_PJRT_PLUGIN").filter(|path| !path.is_empty()) else {
        return eprintln!("Skipped: no PJRT plug-in");
    };
    let cache = scratch("programs");
    in_both_modes(|traced| {
        if traced {
            unigrad::set_tracing_implementation("mlir")?;
        }
        // SAFETY: the plug-in is the build's, and the folder is this test's.
        let builder = unsafe { Context::builder().pjrt_plugin(&plugin).program_cache(&cache) };
        builder.tensor_float_32(true).build()?.run(|| {
            let device = devices()?.pop().unwrap().name;
            let (sent, fetched) = (unigrad::bytes_to_devices(), unigrad::bytes_from_devices());
            let (mut x, y) = to_device((vector(&[1.0, 2.0]), vector(&[1.0, 1.0])), &device)?;
            let add = add();
            for _ in 0..3 {
                x = add.call_taking((x, &y))?;
            }
            assert_eq!(x.device(), Some(device));
            assert_eq!(unigrad::bytes_to_devices() - sent, 32);
            assert_eq!(unigrad::bytes_from_devices(), fetched);
            assert_near(&x, &[4.0, 5.0]);
            Ok(())
        })
    });
    assert!(fs::read_dir(&cache).unwrap().count() > 0);
    fs::remove_dir_all(&cache).unwrap();
}
